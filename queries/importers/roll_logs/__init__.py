"""Parsers for pasted and attached logs of dice rolls and of shots."""
