"""Pictures of networks and of functions."""
