"""Ways to pages that need more than a plain request: sitemaps, a sign-in, a browser. Each loads only when asked for."""
