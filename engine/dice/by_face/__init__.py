"""Distributions of pool statistics, by dynamic programming over the faces in descending order."""
