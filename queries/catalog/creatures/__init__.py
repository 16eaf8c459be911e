"""Monsters, characters and lineups."""
