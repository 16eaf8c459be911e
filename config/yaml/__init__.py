"""Parsing and serialization of user-supplied YAML."""
