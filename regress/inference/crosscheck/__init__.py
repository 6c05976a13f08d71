"""The same model, built from the raw columns and fitted by statsmodels."""
