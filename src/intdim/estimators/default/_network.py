"""The calibrated network: from the features of a view to a law for the true dimension.

`forward` uses only operations that NumPy and PyTorch share, so training runs this same code.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from intdim.arrays import Array

BUMPS = 3
SINGLE_OUTPUTS = ("gapless", "trust", "noisy", "blur")
FORMAT_VERSION = 2
WEIGHTS = Path(__file__).with_name("weights.npz")


def forward(weights: dict[str, Any], summary: Any, rows: Any, xp: Any = np) -> dict[str, Any]:
    """Outputs by (member, view) for (1, view, feature) summaries and (1, view, candidate, feature).

    `logits` weigh, in this order, logistic bumps in log dimension, the effective dimension and,
    with geometry, the candidate integers. All candidates share one scorer, so what it learns about
    a gap at 3 holds at 30. `trust` weighs a view against the others of its sample. `noisy` is the
    log odds of noise, and `blur` then the log of its size over the distance between neighbours.
    """

    def linear(name: str, inputs: Any) -> Any:
        flat = inputs.reshape(inputs.shape[0], -1, inputs.shape[-1])
        outputs = flat @ weights[name] + weights[name + "_bias"]
        return outputs.reshape(outputs.shape[0], *inputs.shape[1:-1], -1)

    def bend(values: Any) -> Any:
        return values.clip(0)

    context = bend(linear("summary", summary))
    context = context + bend(linear("context", context))
    if rows is not None:
        hidden = bend(linear("row", rows) + linear("row_context", context)[:, :, None])
        hidden = hidden + bend(linear("row_hidden", hidden))
        context = context + bend(linear("pooled", xp.amax(hidden, 2)))
        hidden = bend(linear("rival", hidden) + linear("rival_context", context)[:, :, None])
    context = context + bend(linear("last", context))
    head = linear("head", context)
    logits = [head[..., :BUMPS], head[..., 3 * BUMPS : 3 * BUMPS + 1]]
    if rows is not None:
        logits.append(linear("score", hidden)[..., 0])
    return {
        "logits": xp.concatenate(logits, -1),
        "centres": 0.3 * head[..., BUMPS : 2 * BUMPS],
        "widths": 0.008 + xp.exp(head[..., 2 * BUMPS : 3 * BUMPS].clip(-5, 3) - 3),
        **{name: head[..., 3 * BUMPS + i] for i, name in enumerate(SINGLE_OUTPUTS)},
    }


def standardized(values: Array, weights: dict[str, Array], name: str) -> Array:
    return ((values - weights[f"{name}_mean"]) / weights[f"{name}_spread"]).clip(-6, 6)


@cache
def load_weights(model: str) -> dict[str, Array]:
    """The arrays of the model "points" or "distances"."""
    with np.load(WEIGHTS, allow_pickle=False) as stored:
        assert stored["version"] == FORMAT_VERSION
        names = [name for name in stored.files if name.startswith(f"{model}.")]
        return {name.partition(".")[2]: stored[name].astype(np.float32) for name in names}
