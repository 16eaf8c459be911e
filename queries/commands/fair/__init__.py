"""The `fair` command, which tests logged shots and dice rolls for bias."""
