"""Seeds in, pages into the store through the pipeline. Only `spider` and `download` see Scrapy."""
