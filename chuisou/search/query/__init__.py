"""Query understanding: typed text in; conditions and weighted phrases for an engine out."""
