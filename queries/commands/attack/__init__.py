"""The `attack` command: hit probability, damage and kill probability."""
