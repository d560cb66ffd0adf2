"""Exact search of a set that is never in memory at once.

`sweep` passes over the blocks, here or on a cluster. `survey` is the pass that checks the rows,
and `search` the pass that keeps each query's nearest so far, with `checkpoint` storing them.
`check` runs the first pass, and `points` and `sample` let the set stand where one in memory does.
"""
