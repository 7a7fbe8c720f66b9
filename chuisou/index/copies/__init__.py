"""Searching copies, of which the index holds only how each differs from its original."""
