"""Reports, scripts, tables and pictures to take away."""

from regress.export.files import KINDS, archive, build, check, write

__all__ = ["KINDS", "archive", "build", "check", "write"]
