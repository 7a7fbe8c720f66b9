"""Responses and files in; pages with their verdicts in the store out. Fetching is the crawler's."""
