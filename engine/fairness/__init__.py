"""Statistical tests of whether shots and dice are fair."""
