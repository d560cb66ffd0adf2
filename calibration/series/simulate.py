"""Measure simulated records. Each batch is a file, so a run can be stopped and taken up again."""

import numpy as np
import records
from systems import FAMILIES

from intdim.estimators.series._embedding import Neighborhoods, Signal
from intdim.estimators.series._evidence import evidence
from intdim.runtime import Runtime

NOISE, REGULAR, CHAOS = range(3)
_CENTRES, _SYSTEMS_PER_BATCH = 300, 100


def draw_system(rng, family):
    """Most draws that settle are cycles, so most of those are passed over."""
    takes_regular = rng.random() < 0.08
    while True:
        if not (settled := family(rng).settled()):
            continue
        system, turn = settled
        if system.is_continuous and not 12 < turn < 600:
            continue
        if not takes_regular and not _parts_from_itself(system, int(100 * turn) + 200):
            continue
        truth = system.dimension(int(300 * turn) if system.is_continuous else 6000)
        if truth and (truth[0] >= 1 + system.is_continuous if truth[1] else takes_regular):
            return system, turn, *truth


def _parts_from_itself(system, steps):
    nudged = type(system)(**vars(system) | {"start": system.start + 1e-8})
    return np.abs(system.orbit(steps)[0] - nudged.orbit(steps)[0]).max() > 1e-4


def cases(rng):
    """(values, source, kind, dimension) for one system, and for noise and tori in proportion."""
    shares = np.array(list(FAMILIES.values()))
    family = list(FAMILIES)[rng.choice(len(shares), p=shares / shares.sum())]
    system, turn, dimension, is_chaos = draw_system(rng, family)
    for _ in range(3):
        if (values := records.observe(rng, system, turn, records.length(rng))) is not None:
            yield values, family.__name__, CHAOS if is_chaos else REGULAR, dimension
    if values is not None and is_chaos and rng.random() < 0.3:
        yield records.imitation(rng, values), "surrogate", NOISE, np.inf
    if rng.random() < 0.7:
        yield *records.noise(rng, records.length(rng)), NOISE, np.inf
    if rng.random() < 0.4:
        values, phases = records.torus(rng, records.length(rng))
        yield values, "torus", REGULAR, phases


def batch(number):
    rng, rows = np.random.default_rng(number), []
    for system in range(number * _SYSTEMS_PER_BATCH, (number + 1) * _SYSTEMS_PER_BATCH):
        for values, *facts in cases(rng):
            values, level = records.measured(rng, values)
            found = Neighborhoods.of(Signal.of(values), _CENTRES, Runtime(1))
            rows.append((evidence(found), *facts, system, level, *values.shape))
    names = ("evidence", "source", "kind", "dimension", "system", "noise", "steps", "channels")
    return dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))


def simulated(folder, batches):
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{number}.npz" for number in range(batches)]
    for number, path in enumerate(paths):
        if not path.exists():
            np.savez(path, **batch(number))
    parts = [dict(np.load(path)) for path in paths]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
