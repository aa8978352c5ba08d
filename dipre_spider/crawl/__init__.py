"""The crawl: a frontier kept in the database, and the Scrapy components around it."""
