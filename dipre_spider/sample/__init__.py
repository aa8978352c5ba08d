"""Four small book sites for a first run, served on loopback. The books are real and in the public domain."""
