"""What is a term? The analyzer and its rules."""
