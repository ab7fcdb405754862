"""Models whose columns are terms."""
