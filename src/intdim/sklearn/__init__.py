"""Estimators that fit into scikit-learn's pipelines and searches."""

from intdim.sklearn._dimension import IntrinsicDimension, LocalDimension
from intdim.sklearn._outliers import OutlierDetector

__all__ = ["IntrinsicDimension", "LocalDimension", "OutlierDetector"]
