import inspect
import shutil
import textwrap
from typing import TYPE_CHECKING, Annotated

from typer import Argument

if TYPE_CHECKING:
    from intdim.estimators.registry import Method

_NEEDS = {
    "neighbors": "neighbour distances, in any metric",
    "distances": "distances, in any metric",
    "coordinates": "coordinates",
}


def methods(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Describe this method.")] = None,
) -> None:
    """List the methods, or describe one."""
    from intdim.estimators.registry import find_method, list_methods

    print(_overview(list_methods()) if name is None else _description(find_method(name)))


def _overview(known: list["Method"]) -> str:
    lines = ["Worth choosing today:"]
    lines += [_entry(method.name, method.advice) for method in known if method.advice]
    lines += ["", "Historical, for comparison with published results:"]
    historical = [method for method in known if not method.advice]
    for family in dict.fromkeys(method.family for method in historical):
        lines += ["", f"{family.capitalize()} methods"]
        lines += [_entry(m.name, m.summary) for m in historical if m.family == family]
    return "\n".join([*lines, "", "`intdim methods NAME` describes one."])


def _description(method: "Method") -> str:
    options = " ".join(f"{name}={value}" for name, value in method.defaults.items())
    facts = {
        "Choose it": method.advice,
        "Family": method.family,
        "Needs": _NEEDS[method.needs],
        "Per point": "yes, with `intdim local`" if method.per_point else "no",
        "Options": options and f"{options} (set with --option NAME=VALUE)",
        "Citation": method.citation,
    }
    entries = [_entry(label, fact, 12) for label, fact in facts.items() if fact]
    return "\n".join([f"{method.name}: {inspect.getdoc(method.function)}", "", *entries])


def _entry(label: str, text: str, indent: int = 26) -> str:
    width = max(shutil.get_terminal_size((100, 24)).columns, 60)
    first = f"  {label} ".ljust(indent)
    return textwrap.fill(text, width, initial_indent=first, subsequent_indent=" " * indent)
