"""The Learn page: an index, and one frame that every lab is drawn in."""
