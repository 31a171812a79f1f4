"""The rules, one to a file. ``table.py`` lists them."""
