"""Counts as 10x Genomics saves them: a column for each cell, in a folder or in HDF5."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from intdim.data.dataset import Dataset
from intdim.findings import Finding, InputError, counted, listed
from intdim.readers._packing import unpacked
from intdim.tables.table import uniform

_GENES = "Gene Expression"
_MATRIX = re.compile(r"(.*)matrix\.mtx(?:\.gz)?")


def companion(matrix: Path, *stems: str) -> Path | None:
    """The list of barcodes or genes beside a matrix. Archives put one prefix on all three."""
    if named := _MATRIX.fullmatch(matrix.name):
        names = (f"{named[1]}{stem}.tsv{end}" for stem in stems for end in ("", ".gz"))
        return next((file for name in names if (file := matrix.with_name(name)).is_file()), None)
    return None


def from_files(by_gene: Any, path: Path) -> Dataset:
    barcodes = _lines(companion(path, "barcodes"))
    genes = [line.split("\t") for line in _lines(companion(path, "features", "genes"))]
    names = [gene[min(1, len(gene) - 1)] for gene in genes]
    kinds = [gene[2] for gene in genes if len(gene) > 2]
    return cells_as_rows(by_gene, *(np.array(part, object) for part in (barcodes, names, kinds)))


def cells_as_rows(
    by_gene: Any, barcodes: Iterable[Any], genes: Iterable[Any], kinds: Iterable[Any]
) -> Dataset:
    """Antibody tags and peaks are counted on other scales, so beside genes they are left out."""
    values = by_gene.T
    barcodes, names, kinds = (uniform(np.asarray(part)) for part in (barcodes, genes, kinds))
    for part, what, count in (
        (barcodes, "barcode", values.shape[0]),
        (names, "gene", values.shape[1]),
    ):
        if len(part) not in (0, count):
            raise InputError(
                f"The matrix is for {counted(count, what)}, and {len(part):,} are listed."
            )
    findings: tuple[Finding, ...] = ()
    if _GENES in set(kinds) and (others := sorted(set(kinds) - {_GENES})):
        values, names = values.tocsr()[:, kinds == _GENES], names[kinds == _GENES]
        message = f"Used the genes, and left out the features of type {listed(others)}."
        findings = (Finding("columns_left_out", message),)
    labels = {"barcode": barcodes} if len(barcodes) else {}
    return Dataset(values, tuple(names) or None, labels, next(iter(labels), None), findings)


def _lines(path: Path | None) -> list[str]:
    if path is None:
        return []
    with unpacked(path) as file:
        return file.read_text(encoding="utf-8-sig").rstrip().splitlines()
