"""Does the conclusion survive? One effect under other reasonable analyses, and under confounding."""
