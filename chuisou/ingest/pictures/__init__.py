"""From stored pictures to the text of their pages.

A scan's text is its file's own, and decides its verdict: see `scans`. The text of a picture on a
web page is kept beside the page's, and changes neither its verdict nor its versions: see `shown`.
`transcriber` has the pictures read, and `files` sees to those that are added.
"""
