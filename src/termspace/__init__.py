"""Texts to vectors that people can read."""
