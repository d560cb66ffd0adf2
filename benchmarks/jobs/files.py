"""Each reader, against the bare library call that gives the same matrix."""

from importlib import import_module

import numpy as np

from jobs import Job, call

#: Writing a larger file of these formats would take longer than all the timings.
_SLOW_ROWS = 30_000


def _duckdb(path):
    with import_module("duckdb").connect() as database:
        return np.column_stack(list(database.sql(f"FROM '{path}'").fetchnumpy().values()))


def _h5py(path):
    with import_module("h5py").File(path) as file:
        return file["X"][()]


def _fvecs(path):
    words = np.fromfile(path, np.float32)
    return words.reshape(-1, words[:1].view(np.int32)[0] + 1)[:, 1:].copy()


def _arff(path):
    rows = import_module("scipy.io.arff").loadarff(path)[0]
    return rows.view(np.float64).reshape(len(rows), -1)


def _xlsx(path):
    book = import_module("python_calamine").CalamineWorkbook.from_path(path)
    return np.array(book.get_sheet_by_index(0).to_python()[1:])


_BARE = {
    "csv": ("DuckDB", _duckdb),
    "csv.gz": ("DuckDB", _duckdb),
    "parquet": ("DuckDB", _duckdb),
    "jsonl": ("DuckDB", _duckdb),
    "xlsx": ("calamine", _xlsx),
    "arff": ("SciPy", _arff),
    "npy": ("NumPy", np.load),
    "npz": ("NumPy", lambda path: np.load(path)["X"]),
    "fvecs": ("NumPy", _fvecs),
    "h5": ("h5py", _h5py),
    "h5ad": ("anndata", call("anndata.read_h5ad")),
    "mat": ("SciPy", lambda path: np.ascontiguousarray(call("scipy.io.loadmat")(path)["X"])),
    "safetensors": ("safetensors", call("safetensors.numpy.load_file")),
    "pt": ("PyTorch", call("torch.load", weights_only=True)),
}


def write(points, path):
    suffix = path.name.partition(".")[2]
    table = import_module("pandas").DataFrame(points).add_prefix("x")
    if _BARE[suffix][0] == "DuckDB":
        import_module("duckdb").connect().register("t", table).execute(f"COPY t TO '{path}'")
    elif suffix == "xlsx":
        table.to_excel(path, index=False)
    elif suffix == "arff":
        head = "".join(f"@attribute {name} numeric\n" for name in table)
        np.savetxt(path, points, "%g", ",", header=f"@relation x\n{head}@data", comments="")
    elif suffix == "npz":
        np.savez(path, X=points)
    elif suffix == "fvecs":
        widths = np.full((len(points), 1), points.shape[1], np.int32)
        np.hstack([widths, points.view(np.int32)]).tofile(path)
    elif suffix == "h5":
        with import_module("h5py").File(path, "w") as file:
            file["X"] = points
    elif suffix == "h5ad":
        import_module("anndata").AnnData(points).write_h5ad(path)
    elif suffix == "mat":
        import_module("scipy.io").savemat(path, {"X": points})
    elif suffix == "safetensors":
        import_module("safetensors.numpy").save_file({"X": points}, path)
    else:
        torch = import_module("torch")
        torch.save(torch.from_numpy(points), path)


def file_in(folder, suffix):
    """The case's points in this format, written when first asked for."""
    if not (path := folder / f"x.{suffix}").exists():
        write(np.load(folder / "x.npy"), path)
    return path


def _read(path):
    return np.ascontiguousarray(import_module("intdim").read(path)).max()  # maps are lazy


JOBS = {
    f"read .{suffix}": Job(
        _read,
        {library: lambda path, bare=bare: _touched(bare(path))},
        lambda folder, suffix=suffix: file_in(folder, suffix),
        {"xlsx": 1000, "arff": _SLOW_ROWS}.get(suffix, np.inf),
    )
    for suffix, (library, bare) in _BARE.items()
}


def _touched(stored):
    stored = stored["X"] if isinstance(stored, dict) else getattr(stored, "X", stored)
    return np.asarray(stored).max()
