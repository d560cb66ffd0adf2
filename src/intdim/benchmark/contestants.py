"""The method side of a trial: one of ours with its options, a function, or an estimator object."""

import copy
import hashlib
import inspect
import pickle
import pkgutil
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import intdim
from intdim.arrays import Array
from intdim.estimators.registry import find_method
from intdim.estimators.run import require_options
from intdim.findings import InputError
from intdim.settings import Settings, option_value

DEFAULT_METHODS = ("auto", "mle", "twonn")


def _survey(k_min: int, k: int, angle_k: int) -> dict[str, str]:
    """The survey's k for MiND_KL and DANCo leaves out one neighbour that ours counts."""
    return {
        "MLE": f"levina_bickel:k_min={k_min},k={k}",
        "kNNG1": f"knn_graph:k={k},draws=10",
        "kNNG2": f"knn_graph:k={k},draws=1,repeats=10",
        "BPCA": "bayesian_pca",
        "Hein": "hein",
        "CD": "correlation",
        "MiND_KL": f"mind_kl:k={angle_k + 1}",
        "DANCo": f"danco:k={angle_k + 1}",
        "MLSVD": "multiscale_svd",
    }


PRESETS: dict[str, dict[str, Any]] = {
    "survey": _survey(6, 20, 10),
    "survey-real": _survey(3, 8, 5),
    "all": {
        m.name: (m.name, {}) for m in intdim.list_methods() if "continuous" not in m.sensitive_to
    },
}


@dataclass(frozen=True, eq=False)
class Contestant:
    label: str
    method: Any
    options: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, points: Array, seed: int) -> Any:
        if isinstance(self.method, str):
            return intdim.estimate(
                points, self.method, **{"rng": seed, "n_jobs": 1, **self.options}
            )
        points = points.astype(float)  # a copy, so that no method can spoil the next one's data
        if not hasattr(self.method, "fit"):
            return self.method(points, **self.options)
        if isinstance(self.method, type):
            estimator = self.method(**self.options)
        else:
            estimator = copy.deepcopy(self.method)
            if self.options:
                estimator.set_params(**self.options)
        estimator.fit(points)
        return estimator.dimension_

    def fingerprint(self) -> str:
        """Changes with the options and the method's own code, so stale trials are not reused."""
        from joblib import wrap_non_picklable_objects

        options = sorted(self.options.items())
        if isinstance(self.method, str):
            family = Path(inspect.getfile(find_method(self.method).function)).parent
            code, state = (
                digest_of_folder(family) + digest_of_folder(family.parent / "shared"),
                self.method,
            )
        else:
            code, state = _code_and_state(self.method)
        try:
            stored = pickle.dumps(wrap_non_picklable_objects((code, state, options), False))
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"Trials of {self.label} cannot be resumed: {error}.") from error
        return hashlib.sha256(stored).hexdigest()


def contestants_of(methods: Any) -> list[Contestant]:
    if isinstance(methods, Mapping):
        labelled = [(str(label), method) for label, method in methods.items()]
    else:
        several = isinstance(methods, list | tuple | set) and not _is_pair(methods)
        labelled = []
        for method in methods if several else [methods]:
            preset = PRESETS.get(method.lower()) if isinstance(method, str) else None
            labelled += preset.items() if preset else [(_label(method), method)]
    labels = [label for label, _ in labelled]
    if not labels:
        raise InputError("Name at least one method.")
    for label in labels:
        if labels.count(label) > 1:
            raise InputError(f"Two methods are both called {label!r}; drop one, or label them.")
    return [_contestant(label, method) for label, method in labelled]


def _is_pair(method: Any) -> bool:
    return isinstance(method, tuple) and len(method) == 2 and isinstance(method[1], Mapping)


def _label(method: Any) -> str:
    if _is_pair(method):
        options = ",".join(f"{name}={value}" for name, value in method[1].items())
        return _label(method[0]) + (options and f":{options}")
    if isinstance(method, partial):
        return _label((method.func, method.keywords))
    return method if isinstance(method, str) else getattr(method, "__name__", type(method).__name__)


def _contestant(label: str, method: Any) -> Contestant:
    method, options = method if _is_pair(method) else (method, {})
    if isinstance(method, str):
        method, written = _parse(method)
        options = written | dict(options)
    if isinstance(method, str):
        known = find_method(method)
        require_options(known, Settings.split(options)[1])
        method = known.name
    elif not (callable(method) or hasattr(method, "fit")):
        raise InputError(f"{label} is not a method's name, a function or an object with fit().")
    return Contestant(label, method, options)


def _parse(text: str) -> tuple[Any, dict[str, Any]]:
    """Split `name:k=20,ranks=[5,10]`. A name with a dot in it is imported."""
    name, _, written = text.partition(":")
    options = {}
    for pair in re.split(r",(?=\s*\w+=)", written) if written else []:
        option, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"Write options as NAME=VALUE, as in mle:k=20; not {pair!r}.")
        options[option] = option_value(value)
    try:
        return pkgutil.resolve_name(name) if "." in name else name, options
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot import {name}: {error}.") from error


def _code_and_state(method: Any) -> tuple[str, Any]:
    """Pickles name importable code without holding it, so its module's text is added."""
    if isinstance(method, partial):
        code, state = _code_and_state(method.func)
        return code, (state, method.args, method.keywords)
    is_object = hasattr(method, "__dict__") and not (
        inspect.isroutine(method) or inspect.isclass(method)
    )
    owner = type(method) if is_object else method
    with suppress(OSError, TypeError):
        code = Path(inspect.getfile(owner)).read_bytes().hex()
        # A script's classes pickle differently in every run.
        return code, (owner.__qualname__, vars(method)) if is_object else method
    return "", method


@cache
def digest_of_folder(folder: Path) -> str:
    files = sorted(path for path in folder.iterdir() if path.is_file())
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
