"""From claims to verdicts, and from certificate files to what they show."""
