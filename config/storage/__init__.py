"""Homebrew storage: the database, and the operator's files."""
