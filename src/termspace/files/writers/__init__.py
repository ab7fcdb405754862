"""A writer for each kind of table. Each takes its rows a batch at a time."""
