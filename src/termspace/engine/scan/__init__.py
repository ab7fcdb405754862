"""From bytes to the ids of words and n-grams."""
