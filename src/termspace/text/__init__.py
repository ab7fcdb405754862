"""What is a term? The analyzer, its rules, and counts."""
