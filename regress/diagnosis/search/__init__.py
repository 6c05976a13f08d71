"""Is it there? The searches for outliers, missing terms and uneven spread. See docs/architecture.md."""
