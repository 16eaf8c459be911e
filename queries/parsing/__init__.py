"""Text parsing: tokens, normalization, option binding, ranges, lineups and dice notation."""
