"""Stage 3: each column of text to numbers, dates or categories."""
