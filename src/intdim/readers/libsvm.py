"""LIBSVM and SVMlight text: a label, then `column:value` for each value that is not zero."""

from pathlib import Path

import numpy as np

from intdim.data.dataset import Dataset
from intdim.readers._options import Options
from intdim.tables.table import as_label


def load(path: Path, options: Options) -> Dataset:
    from sklearn.datasets import load_svmlight_file

    with path.open("rb") as stream:
        has_queries = b"qid:" in stream.read(1 << 16)  # collecting them is slow
        try:
            stream.seek(0)
            matrix, label, *queries = load_svmlight_file(stream, query_id=has_queries)
        except ValueError:  # a row may have several labels, or none
            stream.seek(0)
            matrix, sets, *queries = load_svmlight_file(stream, multilabel=True)
            label = np.array([",".join(f"{one:g}" for one in row) for row in sets], object)
    labels = {"label": as_label(label)}
    if queries and len(queries[0]) == len(label):
        labels["qid"] = queries[0]
    return Dataset(matrix, labels=labels)
