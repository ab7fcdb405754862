"""How is it fast? Arrays in, arrays out. The only place that imports Numba or starts threads."""
