"""Saved analyses: the store behind links and reloads, project files, and addresses that hold a Spec."""

from regress.store.project import PROJECT_SUFFIX, project_bytes, read_project
from regress.store.store import Entry, Store

__all__ = ["PROJECT_SUFFIX", "Entry", "Store", "project_bytes", "read_project"]
