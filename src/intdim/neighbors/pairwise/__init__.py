"""Exact search where the tiles do not apply: sparse rows, matrices and callables.

Each engine is a module with `nearest(reference, queries, best)`, which fills in a `heaps.Best`,
and `distances(rows, columns, runtime)`.
"""
