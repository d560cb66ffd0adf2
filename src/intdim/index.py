"""The data, read, checked and ordered once. Every public call asks it for a view."""

import sys
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from copy import copy as shallow_copy
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from intdim.arrays import Array
from intdim.data.check import Checked, check, require_same_columns
from intdim.data.dataset import Dataset
from intdim.data.groups import Grouping, require_same_order, split
from intdim.data.listed import as_square
from intdim.data.metrics import settle_metric
from intdim.data.points import frozen
from intdim.data.sparse import is_large
from intdim.findings import Finding, InputError, require_flag, require_integer, warn_of
from intdim.keywords import Columns, FilePath, Metric, Seed, public
from intdim.loading import in_memory, load, load_queries, require_fit
from intdim.memo import Memo
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.sample import PointSample, Sample
from intdim.neighbors.stored import StoredSample
from intdim.neighbors.stream.check import METRICS, check_stream
from intdim.neighbors.stream.sample import StreamedSample
from intdim.neighbors.stream.sweep import fetch
from intdim.runtime import Preferred
from intdim.settings import SHAPING, Settings, draw_rows, shared
from intdim.tables.source import Source, is_dask

# A subsample leaves each row room for a list of 100 neighbours and a copy of it.
_LIST_BYTES, _SUBSAMPLE_ROWS = 2400, (1000, 1_000_000)


class View(NamedTuple):
    """What one call sees. `rows` are those that the option `sample` made the centres."""

    sample: Sample
    findings: tuple[Finding, ...]
    rows: Array | None = None


class Index:
    """Data that is read, checked and ordered once, and then accepted wherever `X` is.

    Any thread may use it. A call may give it other queries, groups, threads or a seed, but the
    options that decide what the points are, from `metric` to `key`, belong to the index.

    >>> X = intdim.datasets.manifold("m7").points
    >>> index = intdim.Index(X, metric="cosine")
    >>> index.query(X[:2] + 0.1, k=5).indices.shape
    (2, 5)
    >>> intdim.estimate_local(index, queries=X[:2] + 0.1, k=50).dimension.shape
    (2,)
    """

    data: Dataset | Neighbors
    grouping: Grouping | None
    settings: Settings
    _loaded: Dataset
    _memo: Memo

    @public
    def __init__(
        self,
        X: Any,
        *,
        metric: Metric | None = None,
        period: ArrayLike | None = None,
        standardize: bool = False,
        drop_missing: bool = False,
        time_window: int | None = None,
        columns: Columns | None = None,
        exclude: Columns | None = None,
        key: str | None = None,
        feature_axis: int | None = None,
        groups: ArrayLike | str | None = None,
        sample: int | ArrayLike | None = None,
        approximate: bool = False,
        memory: int | str | None = None,
        checkpoint: FilePath | None = None,
        client: Any = None,
        device: Any = None,
        n_jobs: int | None = None,
        progress: bool = False,
        rng: Seed | None = None,
        copy: bool = True,
    ) -> None:
        """With `copy=False` the index reads `X` where it is, and `X` must then not change."""
        vars(self).update(vars(Index.of(X, locals())))
        copy = require_flag("copy", copy) and not isinstance(X, Index | str)
        if isinstance(self.data, Neighbors):
            self.data = deepcopy(self.data) if copy else self.data
        elif not isinstance(self.data.values, Source):
            if copy:
                values = frozen(self._loaded.values.copy())
                self._hold(replace(self._loaded, values=values), self.settings)
            self._built(self.data)[1].searcher.tiles.prepare(self.settings.runtime)
        elif not self._obstacle(has_queries=True):
            self._built(self.data, streamed=True)

    @classmethod
    def of(cls, X: Any, options: Mapping[str, Any] | None = None) -> "Index":
        """For one call: it does only the work that is asked of it. Other options are ignored."""
        given = shared(options or {})
        if isinstance(X, Index):
            return X._with_options(given) if given else X
        # Unless told otherwise, search where the data already is.
        if getattr(X, "is_cuda", False) is True:
            given.setdefault("device", Preferred(X.device))
        if "client" not in given and is_dask(X) and "distributed" in sys.modules:
            with suppress(ValueError):  # there is none
                given["client"] = sys.modules["distributed"].default_client()
        settings = Settings.split(given)[0]
        require_same_order(X, settings.groups)
        return cls.__new__(cls)._hold(load(X, settings), settings)

    def __len__(self) -> int:
        """The number of rows, copies included."""
        return len(self.data) if isinstance(self.data, Neighbors) else self.data.values.shape[0]

    def __repr__(self) -> str:
        return f"Index(rows={len(self)}, metric={self.recorded['metric']!r})"

    def query(self, queries: Any = None, k: int = 100) -> Neighbors:
        """The exact k nearest rows to each query, or to each row, as `nearest_neighbors` gives."""
        k = require_integer("k", k, 1)
        sample, findings, rows = self.view(self.read_queries(queries), each_row=True)
        if not isinstance(sample, PointSample):
            raise InputError("A search needs the points; neighbour lists are not enough.")
        found, points, spread = sample.search(k), sample.points, sample.rows.spread
        np.multiply(found.distances, sample.unit, out=found.distances)  # these lists are our own
        warn_of(found.findings)
        return Neighbors(
            spread(found.distances, np.inf),
            spread(points.row_numbers(found.numbers), -1),
            spread(points.times.copy(), -1) if sample.lists_itself else None,
            sample.size,
            sample.columns,
            findings + found.findings,
            rows,
        )

    def read_queries(self, queries: Any) -> Dataset | None:
        """Outside rows, in the data's columns."""
        if queries is None:
            return None
        if self.grouping is None:
            raise _already_searched()
        asked = self.grouping.alike(load_queries(queries, self._loaded, self.settings))
        require_same_columns(self.grouping.data, asked, self.settings.metric)
        return asked

    def view(
        self, queries: Dataset | None = None, *, whole: bool = False, each_row: bool = False
    ) -> View:
        """The sample for one question, at the queries, the sampled rows or else every point.

        A question on the set as a `whole` takes the sampled rows as the set. Unless it needs a
        result for `each_row`, a random part stands for a set that is too large.
        """
        data, settings = self.data, self.settings
        if isinstance(data, Neighbors):
            stored = self._memo.get("stored", lambda: StoredSample.holding(data))
            stored = replace(stored, seed=settings.seed, runtime=settings.runtime)
            return View(stored, data.findings, data.rows)
        rows, streamed = settings.sampled_rows(len(self)), False
        if rows is not None and queries is not None:
            raise InputError("Give queries or sample, not both.")
        if rows is not None and whole:
            return self._part(data, np.unique(rows)).view()
        if isinstance(source := data.values, Source):
            has_queries = queries is not None or rows is not None
            streamed = not (obstacle := self._obstacle(has_queries))
            if obstacle and (has_queries or each_row):
                require_fit(source, settings, obstacle)
            elif obstacle and not source.fits(budget := settings.runtime.budget):
                count = int(np.clip(budget // (source.row_bytes + _LIST_BYTES), *_SUBSAMPLE_ROWS))
                return self._part(data, draw_rows(len(source), count, settings.seed)).view()

        sparse = queries is not None and is_large(queries.values) and not is_large(data.values)
        checked, sample = self._built(data, streamed, sparse)
        sample = replace(sample, record=data.record, seed=settings.seed, runtime=settings.runtime)
        findings = data.findings + checked.findings
        if queries is not None:
            points, numbers, missing = checked.queries(queries, settings)
            sample = sample.at(points, numbers)
            findings += tuple(f for f in queries.findings + missing if f not in findings)
        elif rows is not None:
            sample = sample.at(*checked.own_queries(rows), members=True)
        if settings.approximate:  # its lists must not pass for exact ones later
            sample = replace(sample, approximate=True, memo=Memo())
        return View(sample, findings, rows)

    def groups(self, queries: Dataset | None) -> Iterator[tuple[Hashable, "Index", Dataset | None]]:
        """Each group's label, index and queries, made one at a time to bound the memory."""
        runtime = replace(self.settings.runtime, progress=False)
        quiet = replace(self.settings, groups=None, runtime=runtime)
        for part in self.grouping.parts(queries) if self.grouping else ():
            yield part.label, shallow_copy(self)._hold(part.data, quiet, part.clock), part.queries

    def standardized(self) -> "Index":
        """The same rows, with each column at unit variance."""
        twin = shallow_copy(self)
        twin.settings = replace(self.settings, standardize=True)
        twin._memo = self._memo.get("standardized", Memo)
        return twin

    @property
    def recorded(self) -> dict[str, Any]:
        """The settings that a result records, as the keywords that would repeat it."""
        settings = self.settings
        if isinstance(self.data, Neighbors):
            return {"metric": None, "rng": settings.rng}
        metric, window = settle_metric(settings), settings.time_window
        return {
            "metric": metric if isinstance(metric, str) else getattr(metric, "__name__", "custom"),
            "period": settings.period,
            "standardize": settings.standardize,
            "drop_missing": settings.drop_missing,
            "time_window": self.data.time_window if window is None else window,
            "approximate": settings.approximate,
            "rng": settings.rng,
        }

    def _hold(
        self, data: Dataset | Neighbors, settings: Settings, clock: Array | None = None
    ) -> "Index":
        """`clock` gives the rows' times, where they were taken from a longer record."""
        self.data, self.grouping, self._memo, self._clock = data, None, Memo(), clock
        if isinstance(data, Neighbors):
            if settings.groups is not None:
                raise InputError("groups needs the points, since each is searched on its own.")
            if shared(vars(settings)).keys() & {*SHAPING, "sample"}:
                raise _already_searched()
        else:
            if settings.metric is None and data.metric is not None:
                message = (
                    f"Used the {data.metric} metric, which the file names; --metric overrides it."
                )
                data = replace(data, findings=(*data.findings, Finding("file_metric", message)))
                settings = replace(settings, metric=data.metric)
            if settings.metric == "precomputed":
                data = as_square(data)
            self._loaded = data if settings.groups is None else in_memory(data, settings)
            self.grouping = split(self._loaded, settings.groups, settings.metric == "precomputed")
            self.data = self.grouping.data
        self.settings = settings
        return self

    def _with_options(self, given: dict[str, Any]) -> "Index":
        own = vars(self.settings) | vars(self.settings.runtime)
        for name in given.keys() & SHAPING:
            held = settle_metric(self.settings) if name == "metric" else own[name]
            if not np.array_equal(given.pop(name), held):
                raise InputError(f"The index was built with another {name}; give it to Index.")
        twin, settings = shallow_copy(self), Settings.split(own | given)[0]
        if self.grouping is None or "groups" in given:
            twin._hold(self.data if self.grouping is None else self._loaded, settings)
        if getattr(twin.data, "values", None) is getattr(self.data, "values", None):
            twin._memo = self._memo  # the points are the same
        twin.settings = settings
        return twin

    def _built(
        self, data: Dataset, streamed: bool = False, sparse: bool = False
    ) -> tuple[Checked, PointSample]:
        def build() -> tuple[Checked, PointSample]:
            if streamed:
                checked: Checked = check_stream(data, self.settings)
            else:
                checked = check(in_memory(data, self.settings), self.settings, self._clock, sparse)
            kind = StreamedSample if streamed else PointSample
            sample = kind.among(checked.points, self.settings.runtime)
            return checked, replace(sample, rows=checked.rows, counts=checked.rows.counts())

        return self._memo.get((streamed, sparse), build)

    def _obstacle(self, has_queries: bool) -> str | None:
        """Why the set cannot be searched block by block, if it cannot."""
        if not has_queries:
            return "a result for every row needs it whole; give queries or --sample N"
        if settle_metric(self.settings) not in METRICS:
            return f"this metric needs it whole; choose among {', '.join(METRICS)}"
        return "approximate needs it whole; leave that out" if self.settings.approximate else None

    def _part(self, data: Dataset, rows: Array) -> "Index":
        values, settings, findings = data.values, self.settings, data.findings
        if isinstance(values, Source):
            values = fetch(values, rows, settings.runtime)
        else:
            values = values[np.ix_(rows, rows) if settings.metric == "precomputed" else rows]
        message = f"Used a sample of {len(rows):,} of the {len(self):,} rows"
        if settings.sample is None:
            message += ", drawn at random, since the whole does not fit the memory budget"
        findings += (Finding("subsample", f"{message}."),) * (len(rows) < len(self))
        part = replace(data, values=values, labels={}, id_column=None, findings=findings)
        if data.record is not None and len(rows) < len(self):
            part = replace(part, record=replace(data.record, is_whole=False))
        return shallow_copy(self)._hold(part, replace(settings, sample=None), rows)


def _already_searched() -> InputError:
    return InputError(
        "Neighbour lists are already searched; give queries and options on the data to "
        "nearest_neighbors instead."
    )
