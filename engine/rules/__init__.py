"""The typed rule model that the exact commands and the simulation share."""
