"""Parsing a homebrew document, and validating it before it is saved."""
