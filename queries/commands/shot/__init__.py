"""The `shot` command: hits, damage and kills for shots with known hit probabilities."""
