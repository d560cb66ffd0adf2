"""Exact search of dense rows in memory: a k-d tree whose leaves are tiles of small integers.

`frame` and `sketch` round the points and measure the error, `tree` orders them, `scan` or `mutual`
puts every pair that the error leaves in doubt on `piles`, or `table` picks them from a small set,
and `refine` recomputes those in float64. `coarse` serves a lone query. `gaps` and `lanes` are
the vector code beneath them.
"""
