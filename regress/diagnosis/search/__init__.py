"""Is it there? Searches for stray rows, bends, uneven spread and odd shape, with false alarms controlled."""
