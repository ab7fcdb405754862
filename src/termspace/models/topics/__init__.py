"""Models whose columns are topics."""
