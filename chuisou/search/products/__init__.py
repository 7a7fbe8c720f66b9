"""Conditions in; the products that meet them all out, with a table to compare them in."""
