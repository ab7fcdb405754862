"""What are vectors for? Search and classification."""
