"""Reports, scripts, tables and pictures to take away."""
