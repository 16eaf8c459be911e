"""Game checks: their YAML schema, their parameters and the parser for a check line."""
