"""Saved analyses: the store behind links and reloads, project files, and addresses that hold a Spec."""
