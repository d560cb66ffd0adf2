"""The error at each point, by suite, on sets with a truth for each row.

python benchmarks/local.py -s kamkari -s mixtures-hard -m mle -m ess --segment hidalgo
python benchmarks/local.py -s tempczyk -n 100000 --queries 1000    (the paper's sizes)
"""

import argparse
import pkgutil

from intdim import benchmark, datasets

SUITES = [*datasets.MIXTURE_SUITES, "stress-unstudied"]
METHODS = ["auto", "mle", "ess"]
# The least mean absolute errors in print. Osada's (2026) are from the stored runs of the paper's
# code, or, for 3.47, second-hand; those of ESS are second-hand from Tempczyk et al. (2026).
PUBLISHED = {
    "flat_10_30_90_in_100": "1.64 (LHSD)",
    "squiggly_10_25_50_in_100": "2.26 (LHSD)",
    "flat_10_80_200_in_1024": "3.47 (LHSD)",
    "squiggly_10_80_200_in_1024": "6.74 (LHSD)",
    "flat_900_in_1024": "5.03 (LHSD)",
    "gaussians": "0.07 (ESS)",
    "spheres": "0.09 (ESS)",
    "spaghetti": "0.03 (ESS)",
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("-s", "--suite", action="append", help=f"a suite or a set; by default {SUITES}")
    add("-m", "--method", action="append", help=f"such as mle:k=20; by default {METHODS}")
    add("--segment", action="append", default=[], help="auto, hidalgo or module.function")
    add("-n", type=int, help="rows; by default each set's own number")
    add("--queries", type=int, help="score this many further points in place of the rows")
    add("--noise", type=float, default=0.0)
    add("--instances", type=int, default=1)
    add("--rng", type=int, default=0)
    options = vars(parser.parse_args())
    suites, methods = options.pop("suite") or SUITES, options.pop("method")
    methods = methods or ([] if options["segment"] else METHODS)
    options["segment"] = [pkgutil.resolve_name(s) if "." in s else s for s in options["segment"]]
    for suite in suites:
        results = benchmark.run_local(methods, suite, **options)
        print(f"## {suite}\n\n{results}\n", flush=True)
        sets = next(iter(results.cells.values()))
        if published := [f"{name} {PUBLISHED[name]}" for name in sets if name in PUBLISHED]:
            print(f"Best published MAE: {'; '.join(published)}.\n")


if __name__ == "__main__":
    main()
