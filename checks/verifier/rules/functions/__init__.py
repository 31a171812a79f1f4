"""Rules on which functions an architecture computes."""
