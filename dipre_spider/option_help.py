"""What each crawl option is for. Kept apart from their parsers, so that `dipre --help` loads nothing."""

OPTION_HELP = {
    "seeds": "a CSV or xlsx table of example rows, whose header names the fields",
    "start_urls": "URLs separated by commas, or a file with one a line",
    "relation": "the table's name (default: the seeds file's stem); alone, it resumes or re-crawls",
    "task": "a TOML file that holds these options, and sources with their own",
    "key": "the field or fields that identify a row",
    "per_site": "fields for which each site has its own value, such as a price",
    "fields": "field types, as in price:money,mp:quantity:°C",
    "follow": "html: only links to .html and .shtml pages (default); all: any link that may be a page",
    "allow": "also follow the links that this regex matches",
    "deny": "never follow the links that this regex matches",
    "allowed_domains": "more domains to follow links into, or *",
    "depth": "follow links this far from the start URLs",
    "delay": "seconds between requests to a site",
    "interval": "how often start pages are checked, and the least for any page (default: 1d)",
    "refresh": "which pages of a finished crawl to check again: all (default), due or none",
    "strategy": "crawl order: bfs (default), dfs, shark, hits or yield",
    "topic": "words for shark, hits and yield to steer by; without seeds, the crawl only collects pages",
}
