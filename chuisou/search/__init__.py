"""What people type in, ranked hits with snippets out. Showing them is left to `cli`."""

from chuisou.search.searcher import Hit, Results, search

__all__ = ["Hit", "Results", "search"]
