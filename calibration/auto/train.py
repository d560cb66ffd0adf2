"""Fit an ensemble to examples: each view's law and the trust between views, all in one loss."""

import numpy as np
import torch
from torch.nn import functional

from intdim.estimators.default._network import BUMPS, SINGLE_OUTPUTS, forward, standardized

BATCH = 128
HALF_BIN = 0.012  # a law is scored by its mass this close to the truth, in log dimension
NOISY = 0.12


def initial_weights(members, summary, row, width, narrow):
    shapes = {"summary": (summary, width), "context": (width, width), "last": (width, width)}
    shapes["head"] = (width, 3 * BUMPS + len(SINGLE_OUTPUTS))
    if row:
        shapes |= {"row": (row, narrow), "row_context": (width, narrow), "pooled": (narrow, width)}
        shapes |= {"row_hidden": (narrow, narrow), "rival": (narrow, narrow), "score": (narrow, 1)}
        shapes["rival_context"] = (width, narrow)
    weights = {}
    for name, (inputs, outputs) in shapes.items():
        gain = 0.1 if name in ("head", "score") else 0.7
        weights[name] = gain * torch.randn(members, inputs, outputs) / inputs**0.5
        weights[name + "_bias"] = torch.zeros(members, 1, outputs)
    weights["head_bias"][..., 2 * BUMPS : 3 * BUMPS] = torch.linspace(-0.5, 1.5, BUMPS)
    return {name: values.requires_grad_() for name, values in weights.items()}


def targets_of(examples):
    """One entry for each view."""
    pairs = [(e, number, view) for e in examples for number, view in enumerate(e.views)]
    targets = {
        "offset": [np.log(e.truth) - view.anchor for e, _, view in pairs],
        "has_gap": [e.gapless is None for e, _, _ in pairs],
        "hits": [[e.gapless == number, *(v.candidates == e.truth)] for e, number, v in pairs],
        "offsets": [np.r_[0, np.log(view.candidates) - view.anchor] for _, _, view in pairs],
        "blur": [e.blurs[number] for e, number, _ in pairs],
    }
    return {name: torch.tensor(np.array(values, np.float32)) for name, values in targets.items()}


def losses(outputs, target, slots):
    """By member and example. `slots` holds each example's views, and -1 past the last."""
    shares = outputs["logits"].softmax(-1)
    miss, widths = target["offset"][:, None] - outputs["centres"], outputs["widths"]
    edges = [((sign * HALF_BIN - miss.abs()) / widths).sigmoid() for sign in (1, -1)]
    mass = (shares[..., :BUMPS] * (edges[0] - edges[1])).sum(-1) * target["has_gap"]
    mass = mass + (shares[..., BUMPS:] * target["hits"]).sum(-1)
    # The expected error keeps the bumps honest where an integer takes nearly all the likelihood.
    error = (shares[..., :BUMPS] * miss.abs()).sum(-1)
    error += (shares[..., BUMPS:] * (target["offset"][:, None] - target["offsets"]).abs()).sum(-1)
    error += (outputs["logits"][..., :BUMPS].softmax(-1) * miss).sum(-1).abs() * target["has_gap"]

    is_known, blur = ~target["blur"].isnan(), target["blur"].nan_to_num()
    is_noisy = (blur > NOISY).float().expand_as(mass)
    noise = functional.binary_cross_entropy_with_logits(
        outputs["noisy"], is_noisy, reduction="none"
    )
    noise = is_known * (noise + is_noisy * (outputs["blur"] - blur.clip(NOISY).log()).abs())

    trust = outputs["trust"][:, slots].masked_fill(slots < 0, -torch.inf).softmax(-1)
    mass, error = ((trust * values[:, slots]).sum(-1) for values in (mass, error))
    return 2 * error - torch.log(mass + 1e-7) + 0.4 * (trust.detach() * noise[:, slots]).sum(-1)


def fit(examples, emphasis, *, epochs, decay, jitter, width, narrow):
    """`emphasis` weighs each example for each member, and is 0 for what it must not learn from."""
    views = [view for example in examples for view in example.views]
    has_rows = len(views[0].candidates) > 0
    fixed, tables = {}, {}
    for name in ("summary", "rows")[: 1 + has_rows]:
        table = np.array([getattr(view, name) for view in views], np.float32)
        flat = table.reshape(-1, table.shape[-1])
        fixed |= {f"{name}_mean": flat.mean(0), f"{name}_spread": flat.std(0) + 0.02}
        tables[name] = torch.tensor(standardized(table, fixed, name))
    targets, emphasis = targets_of(examples), torch.tensor(emphasis, dtype=torch.float32)
    counts = torch.tensor([len(example.views) for example in examples])
    places = torch.arange(counts.max())
    numbers = torch.where(
        places < counts[:, None], (counts.cumsum(0) - counts)[:, None] + places, -1
    )

    row_width = tables["rows"].shape[-1] if has_rows else 0
    weights = initial_weights(len(emphasis), tables["summary"].shape[1], row_width, width, narrow)
    steps = len(examples) // BATCH
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 4e-3, total_steps=epochs * steps, pct_start=0.1
    )
    for _ in range(epochs):
        for batch in torch.randperm(len(examples)).split(BATCH)[:steps]:
            is_view = numbers[batch] >= 0
            chosen = numbers[batch][is_view]
            slots = torch.where(is_view, is_view.flatten().cumsum(0).view_as(is_view) - 1, -1)
            summary = tables["summary"][chosen]
            summary = (summary + jitter * torch.randn_like(summary))[None]
            rows = tables["rows"][chosen][None] if has_rows else None
            outputs = forward(weights, summary, rows, torch)
            target = {name: values[chosen] for name, values in targets.items()}
            loss = (losses(outputs, target, slots) * emphasis[:, batch]).mean()
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimizer.step()
            schedule.step()
    return fixed | {name: w.detach().numpy().astype(np.float16) for name, w in weights.items()}
