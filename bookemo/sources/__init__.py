"""Where reviews and books come from, and how they land in the lake."""
