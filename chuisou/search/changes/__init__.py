"""Listing what has changed, for any query: `finder` chooses, and `past` searches lost texts."""
