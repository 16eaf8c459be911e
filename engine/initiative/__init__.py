"""Turn order probabilities when every creature rolls and the highest total acts first."""
