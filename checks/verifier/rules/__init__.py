"""The rules, one to a file, in a folder for each subject. ``table.py`` lists them."""
