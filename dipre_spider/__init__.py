"""dipre-spider: a few example rows in, the whole table out."""

__version__ = "0.1.0"
