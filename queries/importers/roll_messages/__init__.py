"""Parsers for the rolls in other bots' messages."""
