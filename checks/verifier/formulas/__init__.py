"""Terms and conditions: their types, their exact values, and their text."""
