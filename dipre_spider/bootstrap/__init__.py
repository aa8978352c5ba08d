"""The rounds of DIPRE over stored pages, the table they yield, and the workers that run them."""
