"""Data moves one way, so imports point only to earlier layers."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import intdim

PACKAGE = Path(intdim.__file__).parent
LAYERS = [
    {"kernel_cache"},
    {"arrays", "findings", "kernels", "memo"},
    {"files", "keywords", "results", "runtime"},
    {"segmentation", "settings"},
    {"data"},
    {"tables"},
    {"readers"},
    {"neighbors"},
    {"datasets"},
    {"estimators"},
    {"uses"},
    {"loading"},
    {"index"},
    {"calls", "delays", "gaps"},
    {"benchmark", "report", "sklearn", "torch"},
    {"cli"},
    {"__init__", "__main__"},
]
LEVEL = {name: level for level, layer in enumerate(LAYERS) for name in layer}
# A result draws itself by loading the report code when asked.
EXCEPTIONS = {("results", "report")}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for package, _, rest in (name.partition(".") for name in names):
            if package == "intdim":
                part = rest.partition(".")[0]
                yield part if part in LEVEL else "findings" if part == "__version__" else "calls"


def test_imports_point_one_way():
    wrong = [
        f"{path.relative_to(PACKAGE)} imports {part}"
        for path in PACKAGE.rglob("*.py")
        for own in [path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
        for part in imported_parts(path)
        if part != own and LEVEL[part] >= LEVEL[own] and (own, part) not in EXCEPTIONS
    ]
    assert not wrong


def test_private_modules_and_names_stay_in_their_folder():
    wrong = [
        f"{path.relative_to(PACKAGE)} imports {node.module}.{alias.name}"
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("intdim")
        for alias in node.names
        for home, private, _ in [
            re.sub(r"__\w+__", "", f"{node.module}.{alias.name}").partition("._")
        ]
        if private and home != ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    ]
    assert not wrong


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import intdim, intdim.cli", "numpy numba"),
        ("import intdim; intdim.list_methods()", "sklearn matplotlib duckdb torch scipy.stats"),
    ],
)
def test_heavy_libraries_load_only_when_used(code, absent):
    check = f"{code}; import sys; assert not sys.modules.keys() & {absent.split()}"
    subprocess.run([sys.executable, "-c", check], check=True)
