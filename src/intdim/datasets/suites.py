"""Named lists of sets."""

from intdim.datasets import fractals, realistic, stress_studied, stress_unstudied, variants

_HEIN = (
    *(f"m{number}" for number in (1, 2, 3, 4, 5, 6, 7, 9)),
    *(f"m10{letter}" for letter in "abcd"),
    *("m11", "m12", "m13"),
)
_ADDED = ("mn1", "mn2", "mbeta", "mp3", "mp6", "mp9")
_SHARED_WITH_SKDIM = ("m1", "m3", "m4", "m6", "m8", "m9", "m11", "m12", *_ADDED)

SUITES: dict[str, tuple[str, ...]] = {
    "survey": _HEIN + _ADDED,
    "hein": _HEIN,
    "amsaleg": (*_HEIN[:7], "m8", *(name for name in _HEIN[7:] if name != "m10d")),
    "skdim": (*_SHARED_WITH_SKDIM, *variants.RECIPES),
    "fractals": tuple(fractals.RECIPES),
    "stress-studied": tuple(stress_studied.RECIPES),
    "stress-unstudied": tuple(stress_unstudied.RECIPES),
    "pictures": tuple(realistic.PICTURES),
    "counts": tuple(realistic.COUNTS),
    "spectra": tuple(realistic.SPECTRA),
    "real": ("mnist1", "isolet"),
}
