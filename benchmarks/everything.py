"""Time and peak memory of every call, command, method, metric and reader, at three sizes.

Each job stands beside its fastest peer or, where it has none, beside intdim's own bare search of
the same rows. A peer is stopped at four times intdim's time or two seconds, whichever is longer,
and then not tried on more rows. The exponent is that of time against rows between the last two
sizes; 1 is linear. Memory is the rise at the peak, and is not measured for commands. Linux only.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from jobs import all_jobs
from jobs.calls import BARE
from timing import print_header, print_row
from workers import Worker

import intdim

_WARM_ROWS = {"intdim": 5000, "peer": 200}


def generated(rows):
    """A bent 6-cube in 32 columns."""
    rng = np.random.default_rng(5)
    hidden = np.tanh(rng.uniform(-1, 1, (rows, 6)) @ rng.normal(size=(6, 64)))
    return hidden @ rng.normal(size=(64, 32))


def photos(rows):
    """Patches of 5 x 5 pixels from the two colour photographs that scikit-learn ships."""
    from sklearn.datasets import load_sample_images

    windows = np.lib.stride_tricks.sliding_window_view(load_sample_images().images, (5, 5), (1, 2))
    return np.random.default_rng(5).permutation(windows.reshape(-1, 75))[:rows]


def points_of(data, rows):
    made = {"generated": generated, "photos": photos}.get(data)
    return np.asarray(made(rows) if made else np.asarray(intdim.read(data))[:rows], np.float32)


class Race:
    """Runs jobs on the first rows of one data set."""

    def __init__(self, points, root, workers):
        self.points, self.root, self.workers = points, Path(root), workers

    def folder(self, rows):
        if not (folder := self.root / str(rows)).exists():
            folder.mkdir()
            np.save(folder / "x.npy", self.points[:rows])
        return folder

    def run(self, name, who, rows, limit):
        warm = min(_WARM_ROWS.get(who, _WARM_ROWS["peer"]), rows)
        return self.workers[who].measure(name, who, self.folder(rows), self.folder(warm), limit)

    def beside_peers(self, name, rows, seconds, running):
        """The cell for the fastest of the peers still `running`; the others leave that list."""
        limit = max(4 * seconds, 2)
        outcomes = {who: self.run(name, who, rows, limit) for who in running}
        running[:] = [who for who in running if not isinstance(outcomes[who], str)]
        if not running:
            if "stopped" in outcomes.values():
                return f"over {limit / seconds:.2g}x"
            return ", ".join(f"{who} {why}" for who, why in outcomes.items()) or "peers not run"
        who = min(running, key=outcomes.get)
        return f"{outcomes[who][0] / seconds:.3g}x {who} ({outcomes[who][1]:.0f} MB)"

    def row(self, name, job, sizes, bare, limit):
        """The table's cells for one job, and intdim's times by size."""
        running, cells, times = [who for who in job.peers if who in self.workers], [], {}
        has_peers = bool(running)
        for rows in sizes:
            outcome = self.run(name, "intdim", rows, limit) if rows <= job.most_rows else ""
            if isinstance(outcome, str):
                cells += [outcome, ""]
                continue
            times[rows], beside = outcome[0], f"{outcome[0] / bare.get(rows, np.nan):.2g} searches"
            if has_peers:
                beside = self.beside_peers(name, rows, times[rows], running)
            cells += [f"{times[rows]:.3g}, {max(outcome[1], 0):.0f}", beside]
        steps = np.diff(np.log(list(times.items())[-2:]), axis=0)
        return [*cells, f"{steps[0, 1] / steps[0, 0]:.2f}" if len(times) > 1 else ""], times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=["generated", "photos"], help="or any file")
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 30_000, 300_000])
    parser.add_argument("--only", nargs="+", default=[""], help="parts of the jobs' names")
    parser.add_argument("--limit", type=float, default=120, help="seconds for one of intdim's jobs")
    parser.add_argument("--dadapy", help="the Python of an environment that has DADApy")
    given = parser.parse_args()
    jobs = {n: job for n, job in all_jobs().items() if any(word in n for word in given.only)}
    if not all(job.peers for job in jobs.values()):
        jobs = {BARE: all_jobs()[BARE]} | jobs
    pythons = {who: sys.executable for job in jobs.values() for who in ("intdim", *job.peers)}
    workers = {who: Worker(p) for who, p in (pythons | {"DADApy": given.dadapy}).items() if p}
    try:
        for data in given.data:
            points = points_of(data, max(given.rows))
            sizes, bare = sorted({min(rows, len(points)) for rows in given.rows}), {}
            print(f"\n{Path(data).name}, {points.shape[1]} columns\n")
            headings = (text for rows in sizes for text in (f"{rows:,} rows: s, MB", "Beside"))
            print_header("Job", *headings, "Exponent")
            with tempfile.TemporaryDirectory() as root:
                for name, job in jobs.items():
                    cells, times = Race(points, root, workers).row(
                        name, job, sizes, bare, given.limit
                    )
                    bare = times if name == BARE else bare
                    print_row(name, *cells)
    finally:
        for worker in workers.values():
            worker.stop()


if __name__ == "__main__":
    main()
