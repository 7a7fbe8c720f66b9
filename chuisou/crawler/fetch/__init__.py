"""Requests out and responses in: Scrapy, the address guard, and robots.txt."""
