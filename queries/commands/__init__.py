"""The commands: a module for each small one, and a package for each large one."""
