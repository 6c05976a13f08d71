from regress.inference.covariances import ESTIMATE_COLUMNS  # noqa: F401  TRANSITIONAL
