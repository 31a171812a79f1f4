"""The kinds of claim that catalogues and claims files are made of."""
