"""What the `missing` check measures, and its remedies."""
