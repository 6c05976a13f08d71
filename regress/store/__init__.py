"""Saved analyses: the store behind links and reloads, project files, and addresses that hold a Spec."""

from regress.store.project import PROJECT_SUFFIX, is_project, project_bytes, read_project
from regress.store.store import Entry, Store

__all__ = ["PROJECT_SUFFIX", "Entry", "Store", "is_project", "project_bytes", "read_project"]
