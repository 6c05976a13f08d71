"""The model at other rows: new ones, typical ones, and along one covariate."""
