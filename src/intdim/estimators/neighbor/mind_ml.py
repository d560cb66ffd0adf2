import numpy as np

from intdim.estimators.neighbor._ratios import log_ratios, most_likely
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import at_most_columns, present
from intdim.findings import require_choice
from intdim.neighbors.sample import Sample

CITATION = (
    "Lombardi, Rozza, Ceruti, Casiraghi and Campadelli (2011), Minimum neighbor distance "
    "estimators of intrinsic dimension, ECML PKDD"
)


@register(
    citation=CITATION,
    needs="neighbors",
    integer=lambda options: options["form"] == "mli",
    depth=lambda options: 2 if options["form"] == "ml1" else options["k"],
)
def mind_ml(sample: Sample, *, k: int = 11, form: str = "mlk") -> Fit:
    """Maximum likelihood on the ratio of the nearest neighbour's distance to the k-th's.

    (r_1 / r_k)^d is Beta(1, k - 1); the paper's k is one less than ours. `form="mlk"` gives the
    best real dimension, "mli" the best whole one, and "ml1" the closed form for k = 2. Each is at
    most the number of columns. Points whose two distances tie are left out.
    """
    if require_choice("form", form, ("mlk", "mli", "ml1")) == "ml1":
        k = 2
    distances = sample.neighbors(k).distances
    dimension = at_most_columns(most_likely(distances, 1, k), sample)
    if form != "mli":
        return Fit(dimension)
    logs = present(log_ratios(distances, 1, k))

    def likelihood(d: float) -> float:
        return np.log(d) + np.mean((k - 2) * np.log(-np.expm1(-d * logs)) - d * logs)

    # The likelihood is concave, so the best whole number is next to the best real one.
    return Fit(max(max(np.floor(dimension), 1.0), np.ceil(dimension), key=likelihood))
