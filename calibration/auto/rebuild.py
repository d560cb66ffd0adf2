"""Rebuild the weights of `auto`: simulate, train, fit the surprise, and score the shipped path.

python calibration/auto/rebuild.py [--batches N] [--epochs N] [--output FILE]

It needs PyTorch and transformers, and resumes from what `calibration/cache` holds.
"""

import argparse
import itertools
import json

import numpy as np
import torch
from joblib import Parallel, delayed
from labels import example_of
from measure import batch
from mixes import LIMITS, MIXES
from sources import training_sources
from train import fit

from intdim.estimators.default._floor import MODELS
from intdim.estimators.default._geometry import SPECTRA
from intdim.estimators.default._growth import probe
from intdim.estimators.default._network import FORMAT_VERSION, SINGLE_OUTPUTS, WEIGHTS
from intdim.estimators.default._posterior import GRID, infer
from intdim.estimators.default._reading import features_of
from intdim.estimators.default._views import views
from intdim.neighbors.sample import Sample

# Each of these is a kind of data in itself, so no member goes without it.
ALWAYS_SEEN = {"flat", "phases", "coiled", "textured", "survey", "cell types"}
ALWAYS_SEEN |= {"decaying", "decoded", "drawn"}
# Most data that people bring is of this kind, and a wrong whole number costs it its steadiness.
EMPHASIS = {"real": 2.5, "decoded": 2, "drawn": 2}
LEVELS = np.array([0.8, 0.95, 0.99])
SIZES = {"points": {"width": 128, "narrow": 64}, "distances": {"width": 64, "narrow": 0}}


def withheld_families(examples, members):
    """For each member, the families that it never sees; each mix's are dealt out in turn."""
    families = dict.fromkeys(family for _, family in sorted({(e.mix, e.family) for e in examples}))
    families = [family for family in families if family not in ALWAYS_SEEN]
    return [families[member::members] for member in range(members)]


def one_member(weights, member):
    return {name: w[member : member + 1] if w.ndim == 3 else w for name, w in weights.items()}


def fit_surprise(tests):
    """The share and width of one more bump that give these (posterior, truth) pairs the best
    intervals. An interval's loss is its width plus its misses, weighted so that the truth's own
    quantiles lose least (Gneiting and Raftery's interval score).
    """
    own = np.float32([p.law.below for p, _ in tests])
    answers, truths = np.log([(p.dimension, truth) for p, truth in tests]).T

    def loss(share, bump):
        below, total = (1 - share) * own + share * bump, 0
        for tail in (1 - LEVELS) / 2:
            low, high = (GRID[:-1][np.sum(below[:, 2:] < p, axis=1)] for p in (tail, 1 - tail))
            total += np.mean(high - low + np.maximum(low - truths, truths - high).clip(0) / tail)
        return total

    losses = {}
    for width in np.geomspace(0.05, 0.8, 5):
        bump = np.float32(1 + np.tanh((GRID - answers[:, None]) / (2 * width))) / 2
        losses |= {(share, width): loss(share, bump) for share in np.geomspace(0.0025, 0.16, 13)}
    return np.array(min(losses, key=losses.get))


def judged(examples, weights):
    return [(infer(e.views, e.errors, weights), e.truth) for e in examples]


def score(label, tests):
    truth, answer = np.array([(truth, p.dimension) for p, truth in tests]).T
    low, high = np.array([p.law(0.95) for p, _ in tests]).T
    error = np.minimum(np.abs(answer / truth - 1), 1)
    print(
        f"{label:36}{len(tests):6} sets, error {error.mean():6.1%}, "
        f"exact {np.mean(error < 1e-9):4.0%}, "
        f"covered {np.mean((low <= truth) & (truth <= high)):6.1%}, "
        f"median width {np.median((high - low) / truth):4.0%}",
        flush=True,
    )


def examples_of(number, model):
    rng = np.random.default_rng(number)
    return [example for case in batch(number) if (example := example_of(case, model, rng))]


def calibrate(model, examples, recipe):
    used, held = ([e for e in examples if (e.number % 20 == 0) == test] for test in (False, True))
    withheld = withheld_families(examples, recipe["members"])
    emphasis = [
        [(e.family not in families) * EMPHASIS.get(e.mix, 1) for e in used] for families in withheld
    ]
    options = {name: recipe[name] for name in ("epochs", "decay", "jitter")} | SIZES[model]
    stored = fit(used, emphasis, **options)
    weights = {name: values.astype(np.float32) for name, values in stored.items()}

    def unseen():
        return [
            test
            for member, families in enumerate(withheld)
            for test in judged(
                [e for e in held if e.family in families], one_member(weights, member)
            )
        ]

    weights["surprise"] = np.array([0.0, 1.0])
    weights["surprise"] = stored["surprise"] = fit_surprise(unseen())
    print(f"{model}: surprise {weights['surprise'].round(3)}")
    score("one member, on families it never saw", unseen())
    tests = judged(held, weights)
    score("all members, on sets held out", tests)
    for mix in dict.fromkeys(example.mix for example in held):
        score(f"  {mix}", [test for test, e in zip(tests, held, strict=True) if e.mix == mix])
    return {f"{model}.{name}": values for name, values in stored.items()}


def description(recipe):
    """What the weights were made from, and the features of one small set, for a test to repeat."""
    rng = np.random.default_rng(0)
    points = rng.poisson(3 * np.exp(rng.normal(size=(300, 2)) @ rng.normal(0, 0.5, (2, 30))))
    sample = Sample.of(points)
    given = features_of(views(sample, probe(sample)))
    mixes = {
        m.__name__: n * min(recipe["batches"], LIMITS.get(m, np.inf)) for m, n in MIXES.items()
    }
    recipe = recipe | {"sets": mixes}
    schema = {"spectra": SPECTRA, "noise models": MODELS, "outputs": SINGLE_OUTPUTS}
    return {
        "version": FORMAT_VERSION,
        "recipe": json.dumps(recipe | {"sizes": SIZES}),
        "schema": json.dumps(schema),
        "witness.points": points.astype(np.uint16),
        "witness.summary": np.float32([view.summary for view in given]),
        "witness.rows": np.float32([view.rows for view in given]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    defaults = {"batches": 180, "members": 5, "epochs": 30, "decay": 0.2, "jitter": 0.1}
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    parser.add_argument("--output", default=WEIGHTS)
    recipe = vars(parser.parse_args())
    output = recipe.pop("output")
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    training_sources()  # once, before the workers need them
    stored = description(recipe)
    for model in SIZES:
        batches = Parallel(-1)(delayed(examples_of)(n, model) for n in range(recipe["batches"]))
        stored |= calibrate(model, list(itertools.chain(*batches)), recipe)
    np.savez_compressed(output, **stored)


if __name__ == "__main__":
    main()
