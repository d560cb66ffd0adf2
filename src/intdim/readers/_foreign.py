"""Formats that are not read, so that a refusal can give their true name and the way out."""

import re
from typing import NamedTuple

from intdim.findings import InputError


class _Foreign(NamedTuple):
    name: str
    suffixes: str
    #: A pattern for the first bytes.
    start: bytes | None
    remedy: str


_MOLECULES = (
    "Raw positions also count the molecule's drift and turning, so compute its angles or "
    "distances first, as docs/how-to/molecules.md shows"
)
_NUMBER = rb"[ \t]+-?\d+\.\d+\S*"
_PDB = rb"(?:[A-Z].*\n)*?(?:ATOM  |HETATM)[ \d]{4}\d .{18}(?:[ \d-]{3}\d\.\d{3}){3}"
_TO_NPY = "and save the result with numpy.save"
_TO_PARQUET = "pandas.{}(FILE).to_parquet(NEW)"
_FOREIGN = (
    _Foreign("a PDB molecular structure", ".pdb .ent", _PDB, _MOLECULES),
    _Foreign(
        "an XYZ molecular trajectory",
        ".extxyz",
        rb"\s*\d+[ \t]*\r?\n[^\n]*\n[ \t]*[A-Z][A-Za-z]?\d*(?:%s){3}" % _NUMBER,
        _MOLECULES,
    ),
    _Foreign(
        "a molecular structure or trajectory",
        ".xtc .trr .dcd .gro .lammpstrj .mdcrd .ncdf .tng .cif .mol2 .sdf",
        rb"ITEM: TIMESTEP|.\0\0.CORD",
        _MOLECULES,
    ),
    _Foreign(
        "NetCDF",
        ".nc .nc4 .cdf",
        rb"CDF[\x01\x02\x05]",
        f"Take a variable with xarray.open_dataset(FILE)[NAME].values, {_TO_NPY}",
    ),
    _Foreign("HDF4", "", rb"\x0e\x03\x13\x01", "Convert it with h4toh5"),
    _Foreign("a NIfTI scan", ".nii", None, f"Use nibabel.load(FILE).get_fdata(), {_TO_NPY}"),
    _Foreign("FITS", ".fits", rb"SIMPLE  = ", f"Use astropy.io.fits.getdata(FILE), {_TO_NPY}"),
    _Foreign("flow cytometry data", ".fcs", rb"FCS\d\.\d ", "Export the events as CSV"),
    _Foreign("an EEG recording", ".edf .bdf .fif", None, f"Use mne.io.read_raw, {_TO_NPY}"),
    _Foreign("Stata data", ".dta", rb"<stata_dta>", "Use " + _TO_PARQUET.format("read_stata")),
    _Foreign("SPSS data", ".sav", rb"\$FL[23]@", "Use " + _TO_PARQUET.format("read_spss")),
    _Foreign("SAS data", ".sas7bdat .xpt", None, "Use " + _TO_PARQUET.format("read_sas")),
    _Foreign("ORC", ".orc", None, "Use " + _TO_PARQUET.format("read_orc")),
    _Foreign("Feather version 1", "", rb"FEA1", "Use " + _TO_PARQUET.format("read_feather")),
    _Foreign("Avro", ".avro", rb"Obj\x01", "Use polars.read_avro(FILE).write_parquet(NEW)"),
    _Foreign("a database", ".duckdb", rb"SQLite format 3\0", "Export one table as CSV or Parquet"),
    _Foreign("MuData", ".h5mu", None, "Use mudata.read(FILE)['rna'].write_h5ad(NEW)"),
    _Foreign("a Seurat object", ".h5seurat", None, "In R, convert it with SeuratDisk::Convert"),
    _Foreign("a tar archive", ".tar .tgz", None, "Unpack it, and give the file or folder inside"),
    _Foreign("an HTML table", "", rb"\s*<table[ >]", "Use pandas.read_html(FILE)[0].to_csv(NEW)"),
    _Foreign("XML", ".xml", rb"<\?xml ", "Use " + _TO_PARQUET.format("read_xml")),
    _Foreign("a PDF document", ".pdf", rb"%PDF-", "Save the table itself as CSV"),
    _Foreign(
        "compressed sound",
        ".mp3 .flac .ogg .m4a .opus",
        rb"fLaC\0|OggS\0|ID3[\2-\4]\0",
        "Convert it: ffmpeg -i FILE sound.wav",
    ),
    _Foreign(
        "a video",
        ".mp4 .avi .mov .mkv .webm",
        None,
        "Save its frames, and give their folder: ffmpeg -i FILE frames/%05d.png",
    ),
    _Foreign(
        "one image",
        ".png .jpg .jpeg .tif .tiff .bmp .gif .webp",
        rb"\x89PNG|\xff\xd8\xff",
        "Give a folder of images, each of which is a point. For pixels as points, save the image "
        "as .npy and give --feature-axis",
    ),
)


def refuse_foreign(suffix: str, start: bytes) -> None:
    for form in _FOREIGN:
        if suffix in form.suffixes.split() or (form.start and re.match(form.start, start)):
            raise InputError(f"The file is {form.name}, which is not read. {form.remedy}.")
