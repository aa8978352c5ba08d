"""DIPRE as pure functions and frozen values. Nothing here knows Scrapy or SQL."""
