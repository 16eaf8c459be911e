"""The `roll` command."""
