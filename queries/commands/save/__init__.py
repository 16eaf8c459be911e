"""The `save` command: saving throws, concentration and death saves."""
