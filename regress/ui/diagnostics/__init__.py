"""The pieces of the Diagnostics page."""
