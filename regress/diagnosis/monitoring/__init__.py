"""A fitted model on new rows whose responses are known."""
