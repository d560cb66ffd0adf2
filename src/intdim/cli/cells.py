"""Write each cell's result into `obs`, in a copy of the AnnData file that it came from."""

import shutil
from pathlib import Path

import numpy as np

from intdim.arrays import Array
from intdim.files import located, replacing
from intdim.findings import InputError, require_extra


def check_cells(source: Path, is_series: bool) -> None:
    h5py = require_extra("h5py", "formats")
    is_anndata = False
    if located(source).is_file() and h5py.is_hdf5(located(source)):
        with h5py.File(located(source), "r") as file:
            is_anndata = {"obs", "var"} <= set(file)
    if is_series or not is_anndata:
        raise InputError(
            "An .h5ad output is a copy of an AnnData input, with a result for each of its cells. "
            "For other input, write .csv or .parquet."
        )


def write_cells(path: Path, source: Path, measures: dict[str, Array], rows: Array | None) -> None:
    """`rows` are the cells that were sampled. The matrices are copied without being read."""
    anndata, h5py = require_extra("anndata", "formats"), require_extra("h5py", "formats")
    with replacing(path) as temporary:
        with h5py.File(located(source), "r") as file:
            is_current = "encoding-type" in file.attrs
        if is_current:
            shutil.copyfile(located(source), temporary)
        else:  # the layout before 0.8 can only be read whole
            anndata.read_h5ad(located(source)).write_h5ad(temporary)
        with h5py.File(temporary, "r+") as file:
            obs = file["obs"]
            cells, order = len(anndata.io.read_elem(obs)), [*obs.attrs["column-order"]]
            for name, values in measures.items():
                if rows is None and len(values) != cells:
                    raise InputError(f"There are {len(values):,} results for {cells:,} cells.")
                column = np.full(cells, np.nan)
                column[slice(None) if rows is None else rows] = values
                heading = name.replace("/", "_")
                if not name.startswith("outlier_score"):
                    heading = "local_dimension" + f"_{heading}".removeprefix("_dimension")
                while heading in obs:
                    heading += "_new"
                anndata.io.write_elem(obs, heading, column)
                order.append(heading)
            obs.attrs["column-order"] = order
