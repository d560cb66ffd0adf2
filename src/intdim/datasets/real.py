"""Public data sets, downloaded once and checked against a checksum.

Files are kept in the folder `INTDIM_DATA` names, or else in the user's cache folder.
"""

import gzip
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.findings import InputError, require_integer

MNIST_URL = "https://ossci-datasets.s3.amazonaws.com/mnist/"
MNIST_MD5 = {
    "train-images-idx3-ubyte.gz": "f68b3c2dcbeaaa9fbdd348bbdeb94873",
    "train-labels-idx1-ubyte.gz": "d53e105ee54ea40749a09fcbcd1e9432",
    "t10k-images-idx3-ubyte.gz": "9fb629c4189551a2d022fa330f9573f3",
    "t10k-labels-idx1-ubyte.gz": "ec29112dd5afa0611ce80d1b7f02629c",
}
_ISOLET_ON_OPENML = 300

#: The range of earlier estimates, which Campadelli et al. (2015) accept as correct.
ACCEPTED = {"mnist1": (8.0, 11.0), "isolet": (16.0, 22.0)}


@dataclass(frozen=True, eq=False)
class RealSet:
    """A public data set: its `points`, and each row's class in `labels`."""

    name: str
    points: Array = field(repr=False)
    labels: Array = field(repr=False)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.points, dtype=dtype, copy=copy)


def mnist(digit: int | None = None) -> RealSet:
    """The 70,000 digits of LeCun, Cortes and Burges; with `digit`, its training images alone."""
    if digit is not None and require_integer("digit", digit, 0) > 9:
        raise InputError(f"digit must be from 0 to 9, not {digit}.")
    parts = ("train", "t10k") if digit is None else ("train",)
    points = np.concatenate([_idx(f"{part}-images-idx3-ubyte.gz", 16) for part in parts])
    labels = np.concatenate([_idx(f"{part}-labels-idx1-ubyte.gz", 8) for part in parts])
    rows = slice(None) if digit is None else labels == digit
    name = "mnist" if digit is None else f"mnist{digit}"
    return RealSet(name, points.reshape(len(labels), -1)[rows], labels[rows])


def isolet() -> RealSet:
    """The 7,797 spoken letters of Cole and Fanty, checked against OpenML's own checksum."""
    from sklearn.datasets import fetch_openml

    with _downloading("ISOLET"):
        found = fetch_openml(
            data_id=_ISOLET_ON_OPENML, data_home=_cache(), as_frame=False, parser="liac-arff"
        )
    return RealSet("isolet", found.data, found.target.astype(int))


def download(name: str) -> RealSet:
    """One of the sets in `ACCEPTED`."""
    return mnist(1) if name == "mnist1" else isolet()


def _idx(name: str, header: int) -> Array:
    import pooch

    with _downloading("MNIST"):
        path = pooch.retrieve(MNIST_URL + name, f"md5:{MNIST_MD5[name]}", name, _cache())
    return np.frombuffer(gzip.decompress(Path(path).read_bytes()), np.uint8, offset=header)


def _cache() -> str:
    import pooch

    return os.environ.get("INTDIM_DATA") or str(pooch.os_cache("intdim"))


@contextmanager
def _downloading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, EOFError, HTTPException) as error:
        raise InputError(f"Cannot download {name}: {error}") from error
