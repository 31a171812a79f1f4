"""Rules on sequences, integrals, breakpoints of unknown functions, and errors."""
