"""Which files of a folder are the data, and what their paths say about their rows."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from intdim.findings import Finding, InputError, listed
from intdim.readers._formats import BY_SUFFIX
from intdim.readers._packing import inner_suffix

_IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".pgm", ".ppm")
ARRAYS, ARROW, TEXT = ("npy", "vecs", "hdf5"), ("parquet", "feather"), ("delimited", "jsonl")
_SPLIT = re.compile(r"(?<![a-z])(train(?:ing)?|test(?:ing)?|val(?:id(?:ation)?)?|dev)(?![a-z])")
_DIGITS = re.compile(r"\d+")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Listing:
    """`kind` is a reader's name or "images". `labels` has a value for each file."""

    kind: str
    files: list[Path]
    labels: dict[str, list[str]]
    findings: tuple[Finding, ...] = ()
    #: What is left of the key, if it did not name a split.
    key: str | None = None


def list_folder(folder: Path, key: str | None) -> Listing:
    """By name, with numbers in their own order, so that part-2 comes before part-10."""
    kind, paths = _data_files(folder)
    paths.sort(key=lambda path: (_DIGITS.sub(lambda n: n[0].zfill(30), path), path))
    said = {path: _said_by(path, kind) for path in paths}
    splits = sorted({labels.get("split", "") for labels in said.values()})
    if key is not None and key in splits:
        paths, key = [path for path in paths if said[path].get("split", "") == key], None
    names = dict.fromkeys(name for path in paths for name in said[path])
    labels = {name: [said[path].get(name, "") for path in paths] for name in names}
    if len(set(labels.get("split", ""))) < 2:
        labels.pop("split", None)
    findings = []
    if "split" in labels:
        message = (
            f"Joined the splits {listed(filter(None, splits))}. --key reads one of them, and "
            "--group-by split compares them."
        )
        findings.append(Finding("joined", message))
    if len(folders := sorted(set(labels.get("folder", "")))) > 1:
        message = f"Joined the folders {listed(folders)}; --group-by folder compares them."
        findings.append(Finding("joined", message))
    else:
        labels.pop("folder", None)
    return Listing(kind, [folder / path for path in paths], labels, tuple(findings), key)


def _data_files(folder: Path) -> tuple[str, list[str]]:
    """Their kind, and their paths within the folder.

    Folders inside count where this one holds no shards itself.
    """
    if any((folder / name).exists() for name in ("zarr.json", ".zgroup", ".zarray")):
        raise InputError(
            "The folder is a Zarr store, which is not read. Pass dask.array.from_zarr(FOLDER) or "
            "anndata.read_zarr(FOLDER) in Python."
        )
    if (folder / "_delta_log").exists():
        raise InputError(
            "The folder is a Delta table, whose files include deleted rows. Pass "
            "deltalake.DeltaTable(FOLDER).to_pyarrow_table() in Python."
        )
    found: dict[str, list[str]] = defaultdict(list)
    seen = {folder.resolve()}
    for root, inner, names in os.walk(folder, onerror=_raise, followlinks=True):
        within = "".join(f"{part}/" for part in Path(root).relative_to(folder).parts)
        for name in names:
            suffix = inner_suffix(name)
            if not name.startswith((".", "_")) or (suffix in _IMAGES and name[0] == "_"):
                if suffix in _IMAGES:
                    found["images"].append(within + name)
                elif suffix in BY_SUFFIX:
                    kind = "json" if suffix == ".json" else BY_SUFFIX[suffix].module
                    found[kind].append(within + name)
        if Path(root) == folder and not found.keys().isdisjoint((*ARRAYS, *ARROW, "mtx")):
            break
        inner[:] = [n for n in inner if _is_new(Path(root, n), seen)]
    # Descriptions and plots lie beside the data, and a table of captions beside images.
    descriptions, images = found.pop("json", []), found.pop("images", [])
    if len(images) > 2 * sum(map(len, found.values())) and found.keys() <= set(TEXT):
        return "images", images
    if len(found.get("mtx", ())) == 1:
        return "mtx", found["mtx"]
    if parts := [file for file in descriptions if file.rpartition("/")[2].startswith("part-")]:
        found["jsonl"] += parts
    suffixes = sorted({inner_suffix(file) for files in found.values() for file in files})
    if len(suffixes) != 1 or (kind := next(iter(found))) not in (*ARRAYS, *ARROW, *TEXT):
        raise InputError(
            "A folder must hold images, one 10x matrix, or shards of one format (.npy, vector "
            f"files, HDF5, Parquet, Arrow, CSV or JSON Lines); this one holds "
            f"{listed(suffixes) or 'none'}."
        )
    return kind, found[kind]


def _raise(error: OSError) -> None:
    raise error


def _is_new(folder: Path, seen: set[Path]) -> bool:
    """Hidden folders hold no data, and a link may lead back to where it is."""
    if folder.name.startswith(".") or (folder.name.startswith("_") and "=" not in folder.name):
        return False
    is_new = folder.resolve() not in seen
    seen.add(folder.resolve())
    return is_new


def _said_by(path: str, kind: str) -> dict[str, str]:
    labels, others = {}, []
    *folders, file = path.split("/")
    for folder in folders:
        name, equals, value = folder.partition("=")
        if equals:  # a Hive partition
            labels[unquote(name)] = "" if value == _NO_VALUE else unquote(value)
        elif _SPLIT.fullmatch(folder.lower()):
            labels["split"] = folder
        else:
            others.append(folder)
    if kind == "images":
        return {"file": path, **labels} | ({"label": "/".join(others)} if others else {})
    if named := _SPLIT.search(file.lower()):
        labels.setdefault("split", named[1])
    return labels | {"folder": "/".join(others)}
