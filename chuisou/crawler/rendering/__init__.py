"""Running pages in a browser: a response goes in, and the document that its scripts made comes out.

`sampling` chooses the pages, `browser` and `tab` run them, and `network` answers their requests
with the crawler's own client. Only `browser` imports Playwright, when the first page needs it.
"""
