"""The web console: presentation only, over the same operations as the command line."""
