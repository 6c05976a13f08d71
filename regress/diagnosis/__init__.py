"""Can this fit be trusted? One file a check, with the findings and remedies that they lead to."""
