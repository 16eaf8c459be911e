"""The Monte Carlo simulation of a fight between two sides. The entry points are in `fight` and `day`."""
