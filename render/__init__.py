"""Rendering of an Answer as Discord text, terminal text, JSON or PNG."""
