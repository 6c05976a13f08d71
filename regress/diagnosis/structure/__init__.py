"""The search for groups, a time order and panels, among all the columns of a table."""
