"""A folder of images: each is one point, with a column for each pixel and colour."""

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


@dataclass(frozen=True, eq=False)
class ImageShard(Shard):
    files: list[Path]
    mode: str
    shape: tuple[int, ...]
    runtime: Runtime

    def read(self, start: int, stop: int) -> Array:
        files, values = self.files[start:stop], np.empty((stop - start, self.columns), self.dtype)

        def fill(span: slice) -> None:
            for file, row in zip(files[span], values[span], strict=True):
                pixels = _pixels(file, self.mode)
                if pixels.shape[:2] != self.shape[:2]:
                    raise InputError(
                        f"{file} has {_size(pixels.shape)} pixels and {self.files[0].name} has "
                        f"{_size(self.shape)}. Resize the images to one size."
                    )
                row[:] = pixels.ravel()

        self.runtime.map(fill, spans(len(files), _IMAGES_PER_TASK), "Reading")
        return values


def open_images(files: list[Path], runtime: Runtime) -> ImageShard:
    """Grey images stay grey, unless others beside them have colour."""
    modes = set(map(_mode, files))
    if "F" in modes and len(modes) > 1:
        raise InputError("Some images have 8 bits to a pixel and some more; convert them alike.")
    has_colour, has_alpha = bool(modes & {"RGB", "RGBA"}), bool(modes & {"LA", "RGBA"})
    mode = "F" if "F" in modes else ("RGB" if has_colour else "L") + "A" * has_alpha
    first = _pixels(files[0], mode)
    return ImageShard(
        len(files), first.size, first.dtype, files, mode, first.shape, runtime.local()
    )


def _size(shape: tuple[int, ...]) -> str:
    return f"{shape[1]} x {shape[0]}"


def _mode(file: Path) -> str:
    try:
        with Image.open(file) as image:
            if image.format != "MPO" and getattr(image, "is_animated", False):
                raise InputError(f"{file} holds several frames; save each as an image of its own.")
            if image.mode.startswith(_DEEP_MODES):
                return "F"
            is_grey = image.mode in ("1", "L", "LA")
            return ("L" if is_grey else "RGB") + "A" * image.has_transparency_data
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{file} is damaged or not an image: {error}") from error


def _pixels(file: Path, mode: str) -> Array:
    try:
        with Image.open(file) as image:
            ImageOps.exif_transpose(image, in_place=True)
            return np.asarray(image if image.mode == mode else image.convert(mode))
    except (OSError, SyntaxError) as error:
        raise InputError(f"{file} is cut short or damaged: {error}") from error
