"""The reader: a small, frozen network that finds targets, cues and the links between them."""
