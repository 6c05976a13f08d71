"""Stage 4: the user's own changes to a table that has been read."""
