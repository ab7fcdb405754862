"""Vectors of words and texts that are learned by predicting words."""
