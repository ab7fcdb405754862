"""What each language adds to a term: stop lists, stems, lemmas, spelling and dictionary words."""
