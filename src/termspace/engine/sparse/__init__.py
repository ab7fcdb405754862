"""From ids to sparse matrices of counts and weights."""
