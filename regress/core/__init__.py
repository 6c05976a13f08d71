"""The numerical core: NumPy arrays in, frozen results out."""
