"""Fit the model. Each member leaves out other families, which then say how wide to make it."""

import numpy as np
import torch
from simulate import CHAOS, NOISE

from intdim.estimators.series import _model as model
from intdim.estimators.series._evidence import OCTAVES, PER_CELL

_CONTEXT, _HIDDEN, _BATCH, _MEMBERS = 48, 40, 64, 6


def fit(data, rows, seed, epochs=45, decay=0.2, dropout=0.25, rate=4e-3):
    evidence = data["evidence"][rows]
    cells = evidence[:, : model.CELLS * PER_CELL].reshape(-1, PER_CELL)
    scaling = {"mean": evidence.mean(0), "spread": evidence.std(0) + 0.02}
    scaling |= {"cell_mean": cells.mean(0), "cell_spread": cells.std(0)}
    given = [torch.tensor(part) for part in model.inputs(evidence, scaling)]
    kinds = torch.tensor(data["kind"][rows])
    truth = torch.tensor(np.log(data["dimension"][rows].clip(max=99)), dtype=torch.float32)
    torch.manual_seed(seed)
    weights = _initial(given[0].shape[1], given[1].shape[2])
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=decay, fused=True)
    steps = epochs * (len(evidence) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=steps)
    for _ in range(epochs):
        for batch in torch.randperm(len(evidence)).split(_BATCH)[: len(evidence) // _BATCH]:
            whole, around, readings = (part[batch] for part in given)
            whole = torch.dropout(whole, dropout, True)
            outputs = model.forward(weights, whole, around, readings, torch)
            optimizer.zero_grad()
            _loss(*outputs, kinds[batch], truth[batch]).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
            optimizer.step()
            schedule.step()
    return scaling | {name: value.detach().numpy() for name, value in weights.items()}


def _initial(whole, around):
    shapes = {
        "whole": (whole, _CONTEXT),
        "around": (around, _HIDDEN),
        "context": (_CONTEXT, _HIDDEN),
        "hidden": (_HIDDEN, _HIDDEN),
        "offer": (_HIDDEN, 2 * OCTAVES),
        "last": (_CONTEXT + 2 * _HIDDEN + 1, 64),
        "head": (64, len(model.KINDS) + len(model.PROBABILITIES)),
    }
    weights = {"place": 0.1 * torch.randn(model.CELLS, _HIDDEN)}
    for name, shape in shapes.items():
        weights[name] = torch.randn(shape) * 0.6 / shape[0] ** 0.5
        weights[name + "_bias"] = torch.zeros(shape[1])
    return {name: value.requires_grad_() for name, value in weights.items()}


def _loss(logits, quantiles, kinds, truth):
    """Quantile loss on the attractors, in units of each one's own doubt, so easy ones count."""
    levels = torch.tensor(model.PROBABILITIES, dtype=torch.float32)
    misses = truth[:, None] - quantiles
    pinball = torch.maximum(levels * misses, (levels - 1) * misses) / (levels * (1 - levels)) ** 0.5
    doubt = (quantiles[:, -2] - quantiles[:, 1]).detach() + 0.1
    fitted = (pinball.mean(1) / doubt * (kinds != NOISE)).mean()
    return 3 * fitted + torch.nn.functional.cross_entropy(logits, kinds, label_smoothing=0.01)


def calibrate(data):
    """The members' weights, stacked, and the belief of each record's member that never saw it."""
    folds = _folds(data)
    return widened(data, [fit(data, folds != fold, fold) for fold in range(_MEMBERS)])


def widened(data, members):
    """Stretch each interval until it holds the share of truths that it claims."""
    folds, beliefs = _folds(data), np.empty(len(data["kind"]), object)
    for fold, weights in enumerate(members):
        plain = weights | {"widening": np.ones((2, len(model.PROBABILITIES)))}
        beliefs[folds == fold] = model.believe(data["evidence"][folds == fold], [plain])
    quantiles = np.array([belief.quantiles for belief in beliefs])
    misses = np.log(data["dimension"]) - quantiles[:, model.MIDDLE]
    offsets = quantiles - quantiles[:, model.MIDDLE, None]
    is_regular = np.array([belief.kind == "regular" for belief in beliefs])
    widening = np.ones((2, len(model.PROBABILITIES)))
    for at, tail in enumerate(model.PROBABILITIES[: model.MIDDLE]):
        needed = np.maximum(misses / offsets[:, at], misses / offsets[:, -1 - at])
        for regular in (0, 1):
            rows = (data["kind"] != NOISE) & (is_regular == regular)
            widening[regular, [at, -1 - at]] = np.quantile(needed[rows], 1 - 2 * tail)
    members = [weights | {"widening": widening} for weights in members]
    return {name: np.array([weights[name] for weights in members]) for name in members[0]}, beliefs


def _folds(data):
    families = sorted(set(data["source"][data["kind"] == CHAOS]))
    fold_of = {family: number % _MEMBERS for number, family in enumerate(families)}
    sources = zip(data["source"], data["system"], strict=True)
    return np.array([fold_of.get(source, system % _MEMBERS) for source, system in sources])
