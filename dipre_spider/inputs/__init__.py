"""What users write: seed tables, start URLs, task files and spider arguments, checked and made into a task."""
