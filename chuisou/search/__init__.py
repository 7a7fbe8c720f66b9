"""What people type in; hits, suppliers and suggestions out. Showing them is left to others."""

from chuisou.search.results import Hit, Results, Supplier, Suppliers
from chuisou.search.searcher import Searcher

__all__ = ["Hit", "Results", "Searcher", "Supplier", "Suppliers"]
