"""What a network computes: exact functions, and sympy's view of them."""
