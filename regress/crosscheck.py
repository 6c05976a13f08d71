import regress.inference.crosscheck.comparison  # noqa: F401  TRANSITIONAL
