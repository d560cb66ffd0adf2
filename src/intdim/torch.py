"""A local dimension that PyTorch can differentiate, for use in a loss."""

import math
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from intdim.estimators.tail.mle import hill
from intdim.estimators.tail.mom import by_moments
from intdim.findings import InputError, require_choice, require_integer
from intdim.runtime import spans

__all__ = ["local_dimension"]

#: The values for a row with under two distinct neighbours, and for one whose neighbours all tie.
COLLAPSED, TIED = 1e-4, 1e4


def local_dimension(
    batch: Tensor, k: int = 32, *, method: str = "mle", reference: Tensor | None = None
) -> Tensor:
    """The dimension around each row, from its k nearest: (..., rows, columns) -> (..., rows).

    `method` is "mle" or "mom", as in `intdim.estimate_local`. Neighbours are sought in the batch
    itself, or in `reference`, which has the batch's leading axes or none. Gradients reach both;
    `reference=batch.detach()` holds the neighbours still, as LDReg does.

    The work stays on the batch's device, and is done in float32 or float64 whatever autocast says.
    Copies of a row are one point and never its neighbours, and a row with fewer than k distinct
    neighbours uses those that it has. So that a loss stays finite, a row with fewer than two gets
    0.0001, and one whose neighbours are all equally far gets 10,000; neither has a gradient. A set
    that holds NaN or infinity gets NaN.

    >>> import torch
    >>> batch = torch.randn(4, 256, 8, requires_grad=True)
    >>> local = intdim.torch.local_dimension(batch, k=32)
    >>> (-local.log().mean()).backward()
    >>> tuple(local.shape), tuple(batch.grad.shape)
    ((4, 256), (4, 256, 8))
    """
    k, method = require_integer("k", k, 2), require_choice("method", method, ("mle", "mom"))
    _require_rows(batch, batch if reference is None else reference, k, reference is None)
    kind = batch.device.type
    with torch.autocast(kind if torch.amp.is_autocast_available(kind) else "cpu", enabled=False):
        dtype = torch.promote_types(batch.dtype, torch.float32)
        others = batch if reference is None else reference
        others = others.to(dtype).reshape(-1, *others.shape[-2:])
        rows = batch.to(dtype).reshape(len(others), -1, batch.shape[-1])
        # A power of two keeps the squares in range, and changes neither a ratio nor a digit.
        size = torch.maximum(*(side.detach().abs().amax((1, 2), True) for side in (rows, others)))
        scale = torch.exp2(-size.log2().floor().clamp(min=math.log2(torch.finfo(dtype).tiny)))
        rows = rows * scale
        others = rows if reference is None else others * scale
        local = _from_distances(*_nearest(rows, others, k), method)
        return torch.where(size[..., 0].isfinite(), local, torch.nan).reshape(batch.shape[:-1])


def _require_rows(batch: Any, reference: Any, k: int, is_own: bool) -> None:
    for name, given in (("batch", batch), ("reference", reference)):
        if (
            not isinstance(given, Tensor)
            or given.is_complex()
            or given.ndim < 2
            or not given.numel()
        ):
            raise InputError(f"{name} must be a tensor of real numbers: (..., rows, columns).")
    if reference.shape[-1] != batch.shape[-1] or reference.shape[:-2] not in ((), batch.shape[:-2]):
        raise InputError(
            f"The reference has the shape {tuple(reference.shape)}, which does not go with the "
            f"batch's {tuple(batch.shape)}."
        )
    if reference.shape[-2] < k + is_own:
        raise InputError(
            f"Finding {k} neighbours takes at least {k + is_own} rows, but there are "
            f"{reference.shape[-2]}. Lower k, or drop a last batch that is short."
        )


def _from_distances(squares: Tensor, is_listed: Tensor, method: str) -> Tensor:
    k = squares.shape[-1]
    is_listed = is_listed & (squares > 0)
    count = is_listed.sum(-1)
    # A list is filled with its own edge, which adds nothing to either sum; `share` allows for it.
    edge = torch.where(is_listed, squares, 0).amax(-1, keepdim=True)
    squares = torch.where(is_listed, squares, edge).sort(-1).values
    share = ((count - 1) / squares.new_tensor(k - 1)).to(squares.dtype)
    is_usable = (1 - (squares / edge).sqrt()).sum(-1) > (count - 1).clamp(min=0) / TIED
    # Made-up distances stand in for the rest, since an infinite slope times zero is NaN.
    made_up = torch.arange(1, k + 1, dtype=squares.dtype, device=squares.device)
    distances = torch.where(is_usable[..., None], squares, made_up).sqrt()
    if method == "mle":
        local = hill(distances, torch) * share
    else:
        local = (by_moments(1, distances) + 1) * share - 1
    limit = torch.where(count < 2, local.new_tensor(COLLAPSED), TIED)
    return torch.where(is_usable, local.clamp(min=COLLAPSED), limit)


def _nearest(rows: Tensor, others: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """Squared distances to the k nearest, and which of them are real, by (set, row, neighbour)."""
    # Dot products are fast, but cannot order the rows of a cluster that is tight and off centre.
    for dtype in (rows.dtype, torch.float64):
        rough, numbers = _search(rows.detach(), others.detach(), k, dtype)
        squares, is_listed = _Squares.apply(rows, others, numbers), rough.isfinite()
        errors = torch.where(is_listed, (rough - squares.detach()).abs(), 0)
        is_final = dtype == torch.float64 or rows.device.type in ("mps", "meta")
        if is_final or not (errors > squares[..., -1:] / 1000).any():
            break
    return squares, is_listed


def _search(rows: Tensor, others: Tensor, k: int, dtype: Any) -> tuple[Tensor, Tensor]:
    codes, order = _fingerprints(others).sort(stable=True)
    is_copy = torch.zeros_like(codes, dtype=torch.bool)
    is_copy.scatter_(1, order[:, 1:], codes[:, 1:] == codes[:, :-1])
    asked = _fingerprints(rows)
    place = torch.searchsorted(codes, asked).clamp(max=codes.shape[1] - 1)
    own = order.gather(1, place)[..., None]
    own_penalty = torch.where(codes.gather(1, place) == asked, torch.inf, 0).to(dtype)[..., None]

    centre = others.to(dtype).mean(1, keepdim=True)
    rows, others = rows - centre, others - centre
    lengths = others.square().sum(-1).masked_fill(is_copy, torch.inf)[:, None]
    parts = []
    for span in _blocks(rows, others.shape[1], 4):
        keys = torch.baddbmm(lengths, rows[:, span], others.mT, alpha=-2)
        parts.append(
            keys.scatter_add_(2, own[:, span], own_penalty[:, span]).topk(k, largest=False)
        )
    keys, numbers = (torch.cat(side, 1) for side in zip(*parts, strict=True))
    starts = torch.arange(len(others), device=rows.device)[:, None, None] * others.shape[1]
    return keys + rows.square().sum(-1, keepdim=True), numbers + starts


def _fingerprints(rows: Tensor) -> Tensor:
    """Equal for equal rows. Sums of integers are exact in any order, as those of floats are not."""
    bits = (rows + 0).contiguous().view(torch.int32)  # adding zero makes -0.0 and 0.0 the same
    fixed = torch.Generator().manual_seed(0)
    weights = torch.randint(2**62, bits.shape[-1:], generator=fixed, device="cpu").to(rows.device)
    return torch.cat([(bits[:, s] * weights).sum(-1) for s in _blocks(bits, len(weights))], 1)


def _blocks(rows: Tensor, cells_per_row: int, factor: int = 1) -> list[slice]:
    """Spans of rows whose work fits a processor's cache, or fills an accelerator."""
    cells = factor << 18 if rows.device.type == "cpu" else 1 << 26
    return spans(rows.shape[1], cells // (len(rows) * cells_per_row))


class _Squares(torch.autograd.Function):
    """Exact squared distances, from differences that are made again rather than stored."""

    @staticmethod
    def forward(context: Any, rows: Tensor, others: Tensor, numbers: Tensor) -> Tensor:
        context.save_for_backward(rows, others, numbers)
        parts = [gaps.square_().sum(-1) for _, gaps in _gaps(rows, others, numbers)]
        return torch.cat(parts, 1)

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, Tensor | None, None]:
        rows, others, numbers = context.saved_tensors
        parts, pulls = [], others.new_zeros(others.shape).flatten(0, 1)
        for span, gaps in _gaps(rows, others, numbers):
            gaps = gaps * (2 * slopes[:, span, :, None])
            parts.append(-gaps.sum(2))
            if context.needs_input_grad[1]:
                pulls.index_add_(0, numbers[:, span].flatten(), gaps.flatten(0, 2))
        return torch.cat(parts, 1), pulls.view(others.shape), None


def _gaps(rows: Tensor, others: Tensor, numbers: Tensor) -> Iterator[tuple[slice, Tensor]]:
    """Offsets to the neighbours, by (set, row, neighbour, column), for a span of rows at a time."""
    table = others.flatten(0, 1)
    for span in _blocks(rows, numbers.shape[-1] * rows.shape[-1]):
        yield span, torch.nn.functional.embedding(numbers[:, span], table).sub_(rows[:, span, None])
