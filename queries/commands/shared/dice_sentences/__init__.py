"""The parser of dice sentences: dice notation mixed with natural language."""
