"""Products, the SVD and support vector machines."""
