"""The `lucky` command."""
