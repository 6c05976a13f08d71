"""Results as plotly figures, shared by the pages and the report."""
