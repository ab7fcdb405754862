"""How often does each term occur? Counting, totals that merge, and pruning."""
