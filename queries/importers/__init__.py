"""Parsers for files and messages that other programs wrote."""
