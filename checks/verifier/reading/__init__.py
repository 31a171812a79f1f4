"""The JSON edge: a certificate becomes typed values, and whatever is not read is refused."""
