"""Stage 2: which rows of a Grid are names, which are data, and which are neither."""
