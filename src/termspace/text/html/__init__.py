"""The text of an HTML page."""
