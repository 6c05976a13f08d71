"""Stage 1: the bytes of each file format to a Grid of text, or to columns that come with types."""
