"""How users' labels and a result's groups are shown, in plots and in HTML alike."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from intdim.data.groups import plain_label
from intdim.findings import visible
from intdim.results import Result


def short_label(label: Any, most: int = 80) -> str:
    if label is None or label is np.ma.masked:
        return ""
    text = visible(plain_label(label))
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def has_layers(result: Result) -> bool:
    return any(finding.code == "layers" for finding in result.findings)


def largest_groups(result: Any, most: int = 40) -> dict[Hashable, Any]:
    """As many as one plot or table can hold, in their own order."""
    groups = getattr(result, "by_group", {})
    kept = set(sorted(groups, key=lambda label: -groups[label].n_used)[:most])
    return {label: group for label, group in groups.items() if label in kept}
