"""What every model promises, and how one is saved."""
