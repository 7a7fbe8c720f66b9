"""Which link to fetch next, and when: link scores, URL patterns, politeness and host leases."""
