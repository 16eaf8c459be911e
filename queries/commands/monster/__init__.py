"""The `monster` command, and the stat block presenter that `character` and `cr` share."""
