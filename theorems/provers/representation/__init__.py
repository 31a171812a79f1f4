"""What can represent what: one function, or a whole class of them, in an architecture."""
