"""Volleys of shots with known hit probabilities."""
