"""The theme of all charts. Sizes are in pixels, which a phone displays at a little under half scale."""

WIDTH = 800
MARGIN = 20
TITLE_SIZE = 30
TEXT_SIZE = 24

# Opaque, so that a chart reads the same on Discord's dark and light themes.
BACKGROUND = "#ffffff"
FOREGROUND = "#1f2328"
MUTED = "#57606a"
GRID = "#e3e6ea"
REFERENCE = "#a3abb5"
MARK = "#b3400a"

# The Okabe-Ito palette, which is safe for color-blind readers. Lines also differ in dash pattern.
COLORS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#303030", "#c9bb1c")
# Good outcomes are blue and bad ones orange, each from its strongest shade to its mildest.
TONES = {"good": ("#08306b", "#9ecae9"), "bad": ("#a63603", "#fdb863")}
DASHES = ((), (14, 6), (4, 5), (14, 5, 4, 5))
UNMARKED_ALPHA = 0.35
HEAT_COLORMAP = "Blues"
