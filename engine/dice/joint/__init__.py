"""Joint distributions, for expressions that use a named roll more than once. Called from `evaluate`."""
