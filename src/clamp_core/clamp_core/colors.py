"""The words for colours, which perception gives and language reads."""

COLOR_NAMES = frozenset(
    ["red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "gray", "white"]
)
"""The colours that an entity can have. Its name starts with one."""
