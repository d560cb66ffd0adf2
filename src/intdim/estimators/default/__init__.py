"""The default method, the parts that it finds, and the curve of dimension over scale."""

from intdim.estimators.default._pointwise import find_parts
from intdim.estimators.default._profile import measure_profile

__all__ = ["find_parts", "measure_profile"]
