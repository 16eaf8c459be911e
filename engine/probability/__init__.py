"""Integer distributions, and the arithmetic on them that the rest of the engine uses."""
