"""Side conditions: their language, networks that meet them, and bounds that use them."""
