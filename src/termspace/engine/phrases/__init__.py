"""Runs of words that repeat: finding them, and the texts that hold them."""
