"""Decoding the rules of creatures: actions, traits, effects, spells and weapons."""
