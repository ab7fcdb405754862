"""Models that need no corpus: from word frequencies, a sentence encoder, or other systems' files."""
