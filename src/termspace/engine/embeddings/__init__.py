"""Learning vectors of words and texts by skip-gram with negative sampling."""
