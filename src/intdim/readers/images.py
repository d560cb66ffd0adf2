"""A folder of images: each is one point, with a column for each pixel and colour."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from intdim.arrays import Array
from intdim.findings import InputError
from intdim.runtime import Runtime, spans
from intdim.tables.source import Shard

_DEEP_MODES = ("I", "F")
_IMAGES_PER_TASK = 64
# Smaller images spend their time in Python, where threads only wait for each other.
_LEAST_FOR_THREADS = 1 << 14


class _OtherMode(Exception):
    """An image differs from the first in its colours."""


@dataclass(frozen=True, eq=False)
class ImageShard(Shard):
    """Without `is_settled`, `mode` is only that of the first image."""

    files: list[Path]
    mode: str
    is_settled: bool
    size: tuple[int, int]
    runtime: Runtime

    def read(self, start: int, stop: int) -> Array:
        files, values = self.files[start:stop], np.empty((stop - start, self.columns), self.dtype)

        def fill(span: slice) -> None:
            for file, row in zip(files[span], values[span], strict=True):
                with _opened(file) as image:
                    if not self.is_settled and _mode(image) != self.mode:
                        raise _OtherMode
                    upright = _upright(image, self.mode)
                    if upright.size != self.size:
                        raise InputError(
                            f"{file} has {_written(upright.size)} pixels and {self.files[0].name} "
                            f"has {_written(self.size)}. Resize the images to one size."
                        )
                    row[:] = np.frombuffer(upright.tobytes(), self.dtype)

        self.runtime.map(fill, spans(len(files), _IMAGES_PER_TASK), "Reading")
        return values


def read_images(files: list[Path], runtime: Runtime) -> Array:
    try:
        return open_images(files, runtime, is_settled=False).read(0, len(files))
    except _OtherMode:
        return open_images(files, runtime).read(0, len(files))


def open_images(files: list[Path], runtime: Runtime, is_settled: bool = True) -> ImageShard:
    """Grey images stay grey, unless others beside them have colour."""
    modes = set()
    for file in files if is_settled else files[:1]:
        with _opened(file) as image:
            modes.add(_mode(image))
    if "F" in modes and len(modes) > 1:
        raise InputError("Some images have 8 bits to a pixel and some more; convert them alike.")
    has_colour, has_alpha = bool(modes & {"RGB", "RGBA"}), bool(modes & {"LA", "RGBA"})
    mode = "F" if "F" in modes else ("RGB" if has_colour else "L") + "A" * has_alpha
    with _opened(files[0]) as image:
        first = _upright(image, mode)
        pixels = np.asarray(first)
    jobs = runtime.n_jobs if pixels.size >= _LEAST_FOR_THREADS else 1
    described = files, mode, is_settled, first.size, Runtime(jobs)
    return ImageShard(len(files), pixels.size, pixels.dtype, *described)


@contextmanager
def _opened(file: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(os.fspath(file)) as image:
            if image.format != "MPO" and getattr(image, "is_animated", False):
                raise InputError(f"{file} holds several frames; save each as an image of its own.")
            yield image
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{file} is cut short, damaged or not an image: {error}") from error


def _mode(image: Image.Image) -> str:
    if image.mode.startswith(_DEEP_MODES):
        return "F"
    is_grey = image.mode in ("1", "L", "LA")
    return ("L" if is_grey else "RGB") + "A" * image.has_transparency_data


def _upright(image: Image.Image, mode: str) -> Image.Image:
    image.load()
    if "exif" in image.info:
        ImageOps.exif_transpose(image, in_place=True)
    return image if image.mode == mode else image.convert(mode)


def _written(size: tuple[int, int]) -> str:
    return f"{size[0]} x {size[1]}"
