from regress.core.sandwich import default_lags  # noqa: F401  TRANSITIONAL
