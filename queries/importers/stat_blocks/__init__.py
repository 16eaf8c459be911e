"""Stat block import: a document is split into blocks, and each block is parsed into a monster definition."""
