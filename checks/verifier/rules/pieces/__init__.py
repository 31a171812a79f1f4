"""Rules that bound the pieces of networks of one input, from above and from below."""
