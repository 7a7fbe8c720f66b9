"""Running pages in a browser: a response goes in, and the document that its scripts made comes out.

`renderer` and `sampling` choose the pages. `visit`, `browser` and `tab` run them; only these import
Playwright, when the first page needs it. `network` and `politeness` answer the pages' requests with
the crawler's own client.
"""
