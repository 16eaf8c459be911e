"""The `cr` command: challenge ratings."""
