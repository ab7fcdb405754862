"""Labels, their scores, and a vector for each class."""
