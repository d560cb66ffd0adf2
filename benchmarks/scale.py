"""Time streaming, Dask, approximate search and a large sparse table. Linux only."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import (
    curved_manifold,
    extra_megabytes,
    in_fresh_process,
    print_header,
    print_row,
    sparse_rows,
)

import intdim
from intdim.neighbors.stream.sweep import block_rows
from intdim.runtime import Runtime, spans
from intdim.tables.source import as_source

COLUMNS, MEMORY, CHUNK = 128, "1GB", 250_000


def byte_chunks(rows):
    """Bytes near a 12-d manifold. The map is that of seed 1, and each chunk has its own points."""
    rng = np.random.default_rng(1)
    waves = rng.normal(size=(12, COLUMNS)).astype(np.float32)
    phases = rng.uniform(0, 2 * np.pi, COLUMNS).astype(np.float32)
    for span in spans(rows, CHUNK):
        latent = rng.random((span.stop - span.start, 12), np.float32)
        yield (128 + 127 * np.sin(latent @ waves + phases)).astype(np.uint8)


def write_bytes(folder, rows):
    path = Path(folder, f"{rows}.u8bin")
    if not path.exists():
        with path.open("wb") as stream:
            np.array([rows, COLUMNS], "<u4").tofile(stream)
            for chunk in byte_chunks(rows):
                chunk.tofile(stream)
    return path


def timed(work):
    started = time.perf_counter()
    outcome = work()
    return time.perf_counter() - started, outcome


def peak_megabytes():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 1000


def ours(path, queries, k, **options):
    intdim.estimate_local(np.tile(queries, (50, 1)), k=5, queries=queries, memory="1MB")  # compile
    options = {"k": k, "queries": queries, "memory": MEMORY} | options
    return timed(lambda: intdim.estimate_local(path, **options))[0], peak_megabytes()


def faiss_flat(path, queries, k):
    import faiss

    source = as_source(intdim.read(path), False).values
    size = block_rows(source, Runtime(memory=MEMORY))

    def search():
        best, asked = faiss.ResultHeap(len(queries), k), queries.astype(np.float32)
        for first, block in source.pieces(len(source))[0].blocks(size):
            distances, indices = faiss.knn(asked, block.astype(np.float32), k)
            best.add_result(distances, indices + first)
        best.finalize()

    return timed(search)[0], peak_megabytes()


def outside_queries(count):
    return next(byte_chunks(count)) ^ np.uint8(1)


def stream(a, folder):
    print_header("Rows", "intdim, s", "Peak, MB", "FAISS flat, s", "Peak, MB", "Speed-up")
    for rows in (a.rows // 10, a.rows):
        job = write_bytes(folder, rows), outside_queries(a.queries), a.k
        mine, peer = in_fresh_process(ours, *job), ["not run", "", ""]
        if rows < a.rows or not a.peer_on_tenth:
            theirs = in_fresh_process(faiss_flat, *job)
            peer = [*theirs, theirs[0] / mine[0]]
        print_row(f"{rows:,}", *mine, *peer)
    minutes = mine[0] * 1e9 / a.rows * 10_000 / a.queries / 60
    print(f"\nProjected, not measured: a billion rows and 10,000 queries in {minutes:.0f} minutes.")


def dask(a, folder):
    from distributed import Client, LocalCluster

    path, queries, times = write_bytes(folder, a.rows), outside_queries(a.queries), []
    print_header("Workers", "Time, s", "Speed-up")
    for workers in (1, 2):
        options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with LocalCluster(n_workers=workers, **options) as cluster, Client(cluster) as client:
            warm = write_bytes(folder, 50_000)
            intdim.nearest_neighbors(warm, a.k, queries=queries, client=client)
            times.append(ours(path, queries, a.k, client=client)[0])
        print_row(workers, times[-1], times[0] / times[-1])


def approximate(a, folder):
    points = curved_manifold(a.points)
    seconds, found = timed(lambda: intdim.estimate_local(points, k=20, approximate=True))
    exact = intdim.estimate_local(points, k=20, sample=20_000)
    shift = found.dimension[exact.options["sample"]].mean() / exact.dimension.mean() - 1
    print_header("Points", "Time, s", "Shift of the mean at up to 20,000 rows")
    print_row(f"{a.points:,}", seconds, f"{shift:+.2%}")
    print(*found.findings, sep="\n")


def sparse(a, folder):
    table = sparse_rows(50_000, 30_000, 0.05)
    seconds, extra = timed(lambda: extra_megabytes(lambda: str(intdim.estimate(table, "mle"))))
    print_header("Data", "Time, s", "The table, MB", "Extra at the peak, MB")
    held = (table.data.nbytes + table.indices.nbytes) // 10**6
    print_row("50,000 x 30,000 at 5%", seconds, held, round(extra))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (stream, dask, approximate, sparse)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--rows", type=int, default=50_000_000, help="for stream and dask")
    parser.add_argument("--peer-on-tenth", action="store_true", help="spare FAISS the full size")
    parser.add_argument("--queries", type=int, default=1000)
    parser.add_argument("-k", type=int, default=1000)
    parser.add_argument("--points", type=int, default=1_000_000, help="for approximate")
    parser.add_argument("--folder", help="where to put the temporary files")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as scratch:
        for name in arguments.parts:
            parts[name](arguments, scratch)
            print()
