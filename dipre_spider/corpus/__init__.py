"""The stored pages as a corpus: clean text, search, similarity and clusters. Start at `api`."""
