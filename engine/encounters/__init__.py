"""Encounter difficulty: XP budgets, the difficulty model and the search for a fight."""
