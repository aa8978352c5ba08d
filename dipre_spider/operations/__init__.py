"""What can be done with a stored relation. The command line and the console both call these."""
