"""A workspace in; its search page, JSON API and crawl report out. It only reads.

Searching and counting are left to `workspace`, and printing and exiting to `cli`. Start at `app`
for the server, and at `report` for the single file, which needs no web framework.
"""
