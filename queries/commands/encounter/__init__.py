"""The `encounter` command: a fight's difficulty by the rules, and its simulated outcome."""
