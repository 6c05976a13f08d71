"""Apart from `regress/__init__.py`, so that any layer can read it without importing the library."""

__version__ = "0.3.0"
