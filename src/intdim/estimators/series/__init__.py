"""Whether a series has an attractor behind it, and of what dimension."""

from intdim.estimators.series._judgement import about_record, estimate_series

__all__ = ["about_record", "estimate_series"]
