"""What does every part need? Extras, option checks, errors and progress. It knows nothing of texts."""
