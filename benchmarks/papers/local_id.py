"""Amsaleg et al. (2015) on synthetic data: Figure 1 and Tables 3 to 7, which amsaleg.csv holds."""

import numpy as np
from common import beside, each, figure, published, save, worst

import intdim
from intdim.benchmark.saving import table
from intdim.datasets import exact_distances, manifold
from intdim.estimators.registry import find_method
from intdim.estimators.run import run_global
from intdim.index import Index

TAIL = {"MLE": "mle", "MoM": "mom", "PWM": "pwm", "GED": "ged", "RV": "rv"}
COLUMNS = {
    "kNNG1": ("knn_graph", {"k": 100, "draws": 10}),
    "kNNG2": ("knn_graph", {"k": 100, "draws": 1, "repeats": 10}),
    "MLi": ("mind_ml", {"k": 101, "form": "mli"}),
    **{column: (name, {"k": 100, "aggregate": "mean"}) for column, name in TAIL.items()},
    "ML1": ("mind_ml", {"form": "ml1"}),
    "CD": ("correlation", {}),
    "Takens": ("takens", {}),
    "Hein": ("hein", {}),
    "PCA": ("pca", {"rule": "share", "threshold": 0.025}),
}
GLOBAL = ["ML1", "MLi", "CD", "Takens", "PCA", "Hein"]
GRAPHS = ["kNNG1", "kNNG2"]
TOLERANCES = dict.fromkeys(TAIL, 0.08) | {"MLE": 0.02} | dict.fromkeys(GLOBAL[:-1], 0.1)
SETS = list(published("amsaleg.csv", table="3"))


def estimates(points, columns, jobs):
    """Like `intdim.compare`, one search serves every column, but a method may appear twice."""
    sample = Index.of(points, {"n_jobs": jobs}).view().sample
    return {
        column: run_global(find_method(name), sample, options).dimension
        for column, (name, options) in COLUMNS.items()
        if column in columns
    }


def on_manifold(name, n, instance, column_noise, columns, jobs):
    return estimates(manifold(name, n, instance, column_noise=column_noise).points, columns, jobs)


def means(context, n, instances, columns, column_noise=0.0):
    one, found = context.cached(on_manifold), {}
    for name in SETS:
        runs = [one(name, n, i, column_noise, columns, context.jobs) for i in range(instances)]
        found[name] = {column: np.mean([run[column] for run in runs]) for column in columns}
    return found


def convergence(context):
    sizes, rows = [10, 30, 100, 300, 1000, 3000, 10_000], []
    canvas, axes = figure(4)
    for ax, d in zip(axes, (2, 8, 32, 128), strict=True):
        lists = [exact_distances(d, n + 1, 100, rng=[d, n]) for n in sizes]
        lists = [intdim.Neighbors.from_distances(one, squared=False) for one in lists]
        rows.append([d])
        for offset, (column, name) in enumerate(TAIL.items()):
            values = np.ma.array([intdim.estimate_local(one, name).dimension for one in lists])
            mean, deviation = values.mean(axis=1), values.std(axis=1)
            ax.errorbar(np.multiply(sizes, 1.13**offset), mean, deviation, label=column, lw=1)
            rows[-1].append(f"{mean[2]:.2f} ± {deviation[2]:.2f}")
        ax.axhline(d, color="0.5", linestyle=":")
        ax.set(xscale="log", xlabel="distances", title=f"d = {d}", ylim=(0, 2.5 * d))
    axes[0].legend(fontsize="small")
    save(canvas, "papers-convergence")
    yield "convergence", table(["d", *TAIL], rows)


def tables(context):
    for number, n, instances in (("3", 1000, 20), ("4", 10_000, 3)):
        instances = context.instances or instances
        ours = means(context, n, instances, list(COLUMNS))
        theirs = published("amsaleg.csv", table=number)
        parts = [beside(ours, theirs, part, TOLERANCES) for part in (TAIL, GLOBAL + GRAPHS)]
        summary = f"{each(instances)} {worst(ours, theirs, TOLERANCES)}"
        yield f"table{number}", "\n\n".join([summary, *parts])


def large(context):
    instances, columns = context.instances or 1, [*TAIL, *GLOBAL]
    ours = means(context, 100_000, instances, columns)
    yield "large", f"{each(instances)}\n\n{beside(ours, {}, columns)}"


def noise(context):
    instances, columns = context.instances or 1, list(COLUMNS)
    clean = means(context, 10_000, instances, columns)

    def change(found):
        return {s: {c: 100 * (v / clean[s][c] - 1) for c, v in found[s].items()} for s in found}

    ours, theirs = {name: {} for name in SETS}, {name: {} for name in SETS}
    details = []
    for number, level in (("5", 0.01), ("6", 0.04), ("7", 0.16), ("", 0.64)):
        found = change(means(context, 10_000, instances, columns, level))
        printed = published("amsaleg.csv", table=number)
        for merged, source in ((ours, found), (theirs, printed)):
            for name, row in source.items():
                merged[name][f"p = {level}"] = row["MLE"]
        details += [f"p = {level}:", beside(found, printed, [*TAIL, *GLOBAL, *GRAPHS], digits=0)]
    yield "noise", f"{each(instances)}\n\n{beside(ours, theirs, list(ours['m1']), digits=1)}"
    yield "noise-all", "\n\n".join(details)
    # Noise so large that it hides a cube leaves a Gaussian in all of its columns.
    gaussians = {"m10a": manifold("m12", 10_000, d=11), "m10c": manifold("m12", 10_000, d=25)}
    found = {s: estimates(g.points, ["MLE", "PCA"], context.jobs) for s, g in gaussians.items()}
    printed = published("amsaleg.csv", table="5")
    yield "swamped", beside(change(found), printed, ["MLE", "PCA"], digits=1)
