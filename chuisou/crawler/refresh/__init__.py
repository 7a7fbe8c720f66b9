"""Revisiting stored pages, and telling a page that has changed or gone from a site that is down."""
