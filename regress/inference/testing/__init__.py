"""Tests and intervals for terms, levels and linear functions of the coefficients."""
