from regress.design.bases import Values  # noqa: F401  TRANSITIONAL
