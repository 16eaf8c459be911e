"""The definitions bundled with Oddsmith, with one file for each section."""
