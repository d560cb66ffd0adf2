"""The sample of a streamed set: its centres are in memory, and its points are not."""

from collections.abc import Callable

import numpy as np

from intdim.arrays import Array
from intdim.neighbors.sample import PointSample
from intdim.neighbors.stream.points import Stream
from intdim.runtime import spans


class StreamedSample(PointSample):
    def map_offsets(
        self,
        reduce: Callable[[Array], Array],
        indices: Array,
        centres: Array | None = None,
    ) -> Array:
        """Read the neighbours of as many centres at a time as the budget holds."""
        if not isinstance(self.reference, Stream):
            return super().map_offsets(reduce, indices, centres)
        origins, outcomes = self.centres if centres is None else self.centres.take(centres), []
        for span in spans(len(origins), self.reference.most_rows // indices.shape[1]):
            points, places = self.listed(indices[span])
            part = PointSample.among(points, self.runtime).at(origins.take(span))
            outcomes.append(part.map_offsets(reduce, places))
        return np.concatenate(outcomes)
