"""General ways to prove or refute a count for a whole family. They only propose evidence."""
