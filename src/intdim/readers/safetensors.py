"""The .safetensors format, bfloat16 included, without PyTorch."""

from pathlib import Path

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.files import plain_name
from intdim.findings import InputError, require_extra
from intdim.readers._arrays import with_labels
from intdim.readers._options import Options


def load(path: Path, options: Options) -> Dataset:
    safetensors = require_extra("safetensors", "formats")
    with plain_name(path) as plain, safetensors.safe_open(plain, framework="numpy") as file:
        names = file.keys()
        shapes = {name: tuple(file.get_slice(name).get_shape()) for name in names}

        def fetch(name: str) -> Array:
            kind = file.get_slice(name).get_dtype()
            if kind.startswith(("F8", "F6", "F4")):
                raise InputError(
                    f"The tensor {name!r} holds FP{kind[1]} numbers ({kind}), which NumPy lacks. "
                    "Load it with safetensors.torch.load_file, and pass or save tensor.float()."
                )
            if kind != "BF16":
                return file.get_tensor(name)
            # NumPy has no bfloat16, which is the upper half of a float32.
            raw = dict(safetensors.deserialize(path.read_bytes()))[name]["data"]
            bits = np.left_shift(np.frombuffer(raw, "<u2"), 16, dtype=np.uint32)
            return bits.view(np.float32).reshape(shapes[name])

        return with_labels(shapes, options.key, fetch)
