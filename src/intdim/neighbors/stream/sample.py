"""The sample of a streamed set: its centres are in memory, and its points are not."""

from collections.abc import Callable

import numpy as np

from intdim.arrays import Array
from intdim.neighbors.sample import Sample
from intdim.neighbors.stream.points import Stream
from intdim.runtime import spans


class StreamedSample(Sample):
    def map_offsets(
        self,
        reduce: Callable[[Array], Array],
        indices: Array | None,
        centres: Array | None = None,
    ) -> Array:
        """Read the neighbours of as many centres at a time as the budget holds."""
        if not isinstance(self.points, Stream):
            return super().map_offsets(reduce, indices, centres)
        assert indices is not None
        origins, outcomes = self.centres if centres is None else self.centres.take(centres), []
        for span in spans(len(origins), self.points.most_rows // indices.shape[1]):
            points, places = self.listed(indices[span])
            part = Sample(points, origins.take(span), runtime=self.runtime)
            outcomes.append(part.map_offsets(reduce, places))
        return np.concatenate(outcomes)
