import importlib.util
import sys

import pytest

from intdim import kernel_cache

CALLER = """
from intdim.kernels import kernel
from intdim.steps import step

@kernel
def stepped(x):
    return step(x)
"""
CALLED = "from numba import njit\nfrom intdim.sizes import SIZE\nstep = njit(lambda x: x + SIZE)"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Loads a kernel afresh, as a new process would, from a package of three files."""
    monkeypatch.setattr(kernel_cache, "__file__", str(tmp_path / "kernel_cache.py"))
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def load(size=1):
        kernel_cache._source.cache_clear()
        kernel_cache._sources_digest.cache_clear()
        for name, text in {"sizes": f"SIZE = {size}", "steps": CALLED, "caller": CALLER}.items():
            (path := tmp_path / f"{name}.py").write_text(text)
            spec = importlib.util.spec_from_file_location(f"intdim.{name}", path)
            monkeypatch.setitem(sys.modules, spec.name, importlib.util.module_from_spec(spec))
            spec.loader.exec_module(sys.modules[spec.name])
        stepped = sys.modules["intdim.caller"].stepped
        return stepped(10), bool(stepped.stats.cache_hits)

    return load


def test_a_change_in_any_imported_file_is_noticed(start):
    assert [start(), start(), start(size=2), start(size=2)] == [
        (11, False),
        (11, True),
        (12, False),
        (12, True),
    ]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda b: b[:40], lambda b: b[:300] + bytes(99) + b[399:]])
def test_a_damaged_entry_is_replaced(start, tmp_path, suffix, damage):
    start()
    (file,) = tmp_path.glob(f"cache/*/*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [start(), start()] == [(11, False), (11, True)]


def test_a_write_that_fails_leaves_no_older_code_to_run(start, monkeypatch):
    def full(*arguments):
        raise OSError("No space left on device")

    start()
    monkeypatch.setattr(kernel_cache._CheckedFiles, "_save_data", full)
    assert [start(size=2), start(size=2)] == [(12, False)] * 2
