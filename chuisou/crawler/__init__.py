"""Seeds in, pages through the pipeline and into the store. Only `spider` and `download` see Scrapy."""
