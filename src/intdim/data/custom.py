"""A distance given as a function of two rows: call it, check it, and find copies under it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points, frozen
from intdim.data.triangles import LANDMARKS, ROUNDING, SQUARES, are_known_squares, judge_distances
from intdim.findings import Finding, InputError
from intdim.runtime import Runtime, spans

_CELLS_PER_BATCH = 1 << 20


def call_metric(origin: Points, others: Points) -> Array:
    """The distances from the one point `origin` to `others`, in multiples of the unit."""
    position, metric = frozen(origin.coordinates())[0], origin.metric
    returned = [
        metric(position, other)
        for span in spans(len(others), _CELLS_PER_BATCH // others.columns)
        for other in frozen(others.take(span).coordinates())
    ]
    try:
        distances = np.array(returned, dtype=np.float64).reshape(len(others))
    except (TypeError, ValueError) as error:
        raise InputError("The metric must return one number for a pair of rows.") from error
    # Formulas such as 1 - cos can round a zero to just below it.
    valid = np.isfinite(distances) & (distances >= -ROUNDING * distances.max(initial=0.0))
    if not valid.all():
        at = int(np.argmax(np.where(np.isfinite(distances), ~valid, 2)))
        if not -ROUNDING * origin.unit <= distances[at] < 0:
            raise InputError(
                f"The metric returned {distances[at]:g} for rows {origin.times[0]} and "
                f"{others.times[at]}, but a distance is finite and not negative."
            )
    return np.maximum(distances, 0) / origin.unit


def survey(points: Points, runtime: Runtime) -> tuple[Points, Points, Array, tuple[Finding, ...]]:
    """The points with their unit, the landmarks, each point's first copy, and findings.

    Each landmark is the point farthest from those before it. Under a true distance, two points
    differ by at least as much as their distances to a landmark do, which spares most calls.
    """
    table = np.empty((len(points), min(LANDMARKS, len(points))), order="F")
    landmarks = np.zeros(table.shape[1], int)
    with runtime.bar("Measuring", len(landmarks)) as advance:
        for column in range(len(landmarks)):
            if column:
                gaps = table[:, :column].min(axis=1)
                gaps[landmarks[:column]] = -1
                landmarks[column] = np.argmax(gaps)
            table[:, column] = call_metric(points.take(landmarks[column, None]), points)
            advance()
    between, largest = table[landmarks], table.max()
    if between.diagonal().max() > np.sqrt(ROUNDING) * largest:
        raise InputError("The metric must give zero from a row to itself; is it a similarity?")
    if np.abs(between - between.T).max() > ROUNDING * largest:
        raise InputError("The metric must be symmetric, but swapping two rows changes its value.")

    def among(rows: Array) -> Array:
        return np.array([call_metric(points.take(row[None]), points.take(rows)) for row in rows])

    few = slice(None, None, len(points) // 64 + 1)
    positions = (points.take(rows).coordinates() for rows in (few, landmarks))
    is_known = are_known_squares(table[few], *positions)
    verdict = SQUARES if is_known else judge_distances(table, landmarks, among)
    if verdict is SQUARES:
        points = replace(points, metric=partial(_root_of, points.metric))
        table = np.column_stack([call_metric(points.take(row[None]), points) for row in landmarks])
        largest = table.max()
    unit, prunes = float(np.ldexp(1.0, np.frexp(largest)[1])), verdict in (None, SQUARES)
    points = replace(points, unit=unit, landmarks=table / unit if prunes else None)
    findings = (verdict,) if verdict else ()
    return points, points.take(landmarks), _first_copies(points, table), findings


def measured_from(landmarks: Points, queries: Points) -> Points:
    """The queries in the unit and metric that `survey` settled on."""
    queries = replace(queries, unit=landmarks.unit, metric=landmarks.metric)
    if landmarks.landmarks is None:
        return queries
    columns = [call_metric(landmarks.take(one), queries) for one in spans(len(landmarks), 1)]
    return replace(queries, landmarks=np.column_stack(columns))


def _root_of(metric: Callable[[Array, Array], Any], row: Array, other: Array) -> Any:
    """The root of a rounding error would be far from zero, so equal rows are not asked."""
    square = 0.0 if np.array_equal(row, other) else metric(row, other)
    return np.sqrt(np.maximum(square, 0))


def _first_copies(points: Points, table: Array) -> Array:
    """Copies are equally far from every landmark, so only such pairs are measured."""
    slack, order = ROUNDING * table.max(), np.argsort(table[:, 0])
    starts = np.searchsorted(table[order, 0], table[:, 0] - slack)
    stops = np.searchsorted(table[order, 0], table[:, 0] + slack, side="right")
    first = np.arange(len(points))
    for row in np.flatnonzero(stops - starts > 1):
        near = order[starts[row] : stops[row]]
        near = near[(near < row) & (first[near] == near)]
        near = near[np.abs(table[near] - table[row]).max(axis=1) <= slack]
        if len(near):
            distances = call_metric(points.take(np.array([row])), points.take(near))
            first[row] = near[distances == 0].min(initial=row)
    return first
