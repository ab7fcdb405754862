"""Grouping texts by theme."""
