"""Several models: comparing them, and searching among them."""
