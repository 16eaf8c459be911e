"""The encounter builder: XP budgets, suggested fights, and monster counts for each danger."""
