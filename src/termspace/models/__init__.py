"""How do counts become vectors? One file a model."""
