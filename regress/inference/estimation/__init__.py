"""Stage 1: from a Design to estimates, their uncertainty and the tables that hold them."""
