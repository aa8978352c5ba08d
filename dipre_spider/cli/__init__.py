"""The `dipre` command. Presentation only: the work is in `operations`."""
