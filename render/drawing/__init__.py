"""Drawing primitives and the renderers of each chart panel type."""
