"""Does it change the answer? Each check measures what was found, and says it in the user's terms."""
