"""One file for each check. `findings.CHECKS` lists them, and `check` says what one is made of."""
