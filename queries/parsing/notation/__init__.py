"""The dice notation: parsing text into expressions, and formatting expressions as text."""
