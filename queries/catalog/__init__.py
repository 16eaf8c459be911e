"""Name resolution for one requester: their homebrew, layered over the bundled definitions."""
