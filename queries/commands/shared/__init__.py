"""Parsers and presenters that several commands share."""
