"""What `import regress` gives: results that can also be shown, saved and opened in the dashboard."""
