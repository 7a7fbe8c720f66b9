"""A document's blocks in; its products, with their specifications as printed, out.

It reads by rule, and leaves out a value that is in doubt. Storing and searching are left to others.
"""
