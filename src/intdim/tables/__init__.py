"""Decide what the cells and columns of a table mean, and turn any container into a `Dataset`."""
