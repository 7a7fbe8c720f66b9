"""Word lists in, one compiled layered dictionary out. Matching text is left to `segmenter`."""
