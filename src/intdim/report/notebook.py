"""How a result looks in a notebook."""

from typing import Any

from intdim.report.images import result_image
from intdim.report.labels import has_layers, largest_groups
from intdim.report.markup import render
from intdim.report.plots import height_for
from intdim.report.series import has_curve
from intdim.results import Estimate, Estimates
from intdim.segmentation import Segmentation


def notebook_view(result: Any) -> str:
    """The verdict, a plot where it adds something, the groups and the findings."""
    groups = [(label, group, group._cells()) for label, group in largest_groups(result).items()]
    image, kind = None, "layer" if has_layers(result) else "group"
    # Only a legend or an axis of groups would hold users' labels, and the table has those.
    if isinstance(result, Segmentation):
        image, kind = result_image(result, height=height_for(result)), "part"
    elif isinstance(result, Estimates):
        image, kind = result_image(result), "set"
    elif has_layers(result) or has_curve(result) or not (groups or isinstance(result, Estimate)):
        image = result_image(result)
    return render(
        "notebook.html",
        result=result,
        verdict=result._verdict(),
        remarks=result._remarks(),
        image=image,
        groups=groups,
        kind=kind,
    )
