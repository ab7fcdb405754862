"""Exact best matches, neighbours and duplicates."""
