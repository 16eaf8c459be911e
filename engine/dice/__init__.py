"""Dice expressions: the syntax tree, exact distributions and random rolls."""
