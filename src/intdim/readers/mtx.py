"""Matrix Market. Its rows are the points, unless 10x Genomics wrote it."""

from pathlib import Path

from intdim.data.dataset import Dataset
from intdim.files import plain_name
from intdim.findings import Finding
from intdim.readers import tenx
from intdim.readers._arrays import require_bytes
from intdim.readers._options import Options


def load(path: Path, options: Options) -> Dataset:
    from scipy.io import mminfo, mmread

    with plain_name(path) as name:
        require_bytes(mminfo(name)[2], path.stat().st_size)
        matrix = mmread(name, spmatrix=False)
    with path.open("rb") as stream:
        is_from_10x = b"%metadata_json" in stream.read(256)
    if is_from_10x or tenx.companion(options.origin, "barcodes"):
        return tenx.from_files(matrix, options.origin)
    message = (
        f"The file's matrix is {matrix.shape[0]:,} x {matrix.shape[1]:,}. Its rows are the points "
        "unless --feature-axis 0 says that they are the features, as genes often are."
    )
    return Dataset(matrix, findings=(Finding("orientation", message),))
