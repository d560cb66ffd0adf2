"""Time queries on a finished `Index`, and `estimate_each`, through the whole call.

python benchmarks/many.py [FILE.npy...]

The peers are FAISS's flat index and batched PyTorch. Each file of embeddings adds a row, with its
last 1,000 rows as the queries. It takes about two minutes.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from timing import best_time, curved_manifold, in_fresh_process, print_header, print_row

K, COUNTS, SIZES = 100, (1, 32, 1000), (30_000, 200_000)


def photos(rows):
    """Grey patches of 16 x 16 pixels from the two photographs that scikit-learn ships."""
    from sklearn.datasets import load_sample_images

    grey = np.mean(load_sample_images().images, axis=-1, dtype=np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(grey, (16, 16), (1, 2))
    drawn = np.random.default_rng(1).choice(np.prod(windows.shape[:3]), rows, replace=False)
    return windows[np.unravel_index(drawn, windows.shape[:3])].reshape(rows, -1)


MADE = {
    "photographs": photos,
    "curved manifold": lambda rows: curved_manifold(rows, 256),
    "Gaussian": lambda rows: np.random.default_rng(1).standard_normal((rows, 256), np.float32),
}


def intdim_search(points):
    import intdim

    warnings.simplefilter("ignore", intdim.IntdimWarning)
    index = intdim.Index(points)
    return lambda queries: intdim.estimate_local(index, "mle", k=K, queries=queries)


def faiss_search(points):
    import faiss

    index = faiss.IndexFlatL2(points.shape[1])
    index.add(points)
    return lambda queries: index.search(queries, K)


def query_times(build, name, size):
    rows = MADE[name](size + COUNTS[-1]) if size else np.load(name).astype(np.float32)
    points, queries = np.split(rows, [-COUNTS[-1]])
    search = build(points)

    def seconds(count):
        """The mean over several batches, since some queries are easier than others."""
        batches = [queries[at : at + count] for at in range(0, min(count * 8, len(queries)), count)]
        search(queries[: min(count, 32)])
        return best_time(lambda: [search(batch) for batch in batches], budget=1) / len(batches)

    return points.shape, [seconds(count) for count in COUNTS]


def intdim_each(sets):
    import intdim

    warnings.simplefilter("ignore", intdim.IntdimWarning)
    return intdim.estimate_each(sets, "mle", k=20).dimension


def torch_each(sets):
    import torch

    def estimate(batch):
        lists = torch.cdist(batch, batch).topk(21, largest=False).values[..., 1:]
        return 1 / torch.log(lists[..., -1:] / lists[..., :-1]).mean(dim=(1, 2))

    # Batches that stay in cache are quicker than the whole at once.
    return torch.cat([estimate(batch) for batch in torch.from_numpy(sets).split(32)])


def each_time(estimate):
    sets = curved_manifold(1500 * 96, 256).reshape(1500, 96, 256)
    estimate(sets[:40])
    return best_time(lambda: estimate(sets), budget=2)


def cell(ours, theirs):
    return f"{1000 * ours:.3g} ms ({theirs / ours:.2g}x)"


def main(*files):
    print_header("Index", *(f"{count:,} at a time" for count in COUNTS))
    cases = [(name, size) for name in MADE for size in SIZES] + [(name, 0) for name in files]
    for name, size in cases:
        shape, ours = in_fresh_process(query_times, intdim_search, name, size)
        theirs = in_fresh_process(query_times, faiss_search, name, size)[1]
        print_row(f"{Path(name).stem}, {shape[0]:,} x {shape[1]}", *map(cell, ours, theirs))
    times = (in_fresh_process(each_time, estimate) for estimate in (intdim_each, torch_each))
    print(f"\nmle of 1,500 sets of 96 x 256, beside PyTorch: {cell(*times)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
