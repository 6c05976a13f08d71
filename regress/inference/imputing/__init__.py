"""Multiple imputation: the equations that fill the gaps, and the pooling of the fits."""
