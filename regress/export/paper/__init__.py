"""Several models side by side as a table for a paper, with a paragraph on the methods."""
