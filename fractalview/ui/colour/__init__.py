"""The controls for colour: palettes, the range of counts that they span, and effects."""
