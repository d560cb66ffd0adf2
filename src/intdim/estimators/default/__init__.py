"""The default method, and the curve of dimension over scale."""

from intdim.estimators.default._profile import measure_profile

__all__ = ["measure_profile"]
