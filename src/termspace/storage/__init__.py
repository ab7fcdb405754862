"""Arrays and JSON to one file and back, and writing any file whole or not at all."""
