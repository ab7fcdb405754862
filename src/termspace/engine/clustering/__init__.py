"""Grouping unit vectors."""
