"""Learning topics, and scoring them."""
