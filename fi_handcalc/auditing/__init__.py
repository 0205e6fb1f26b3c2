"""From rankings to a decision: which features a model needs, and which smaller set will do."""

from .report import Report
from .run import audit

__all__ = ["Report", "audit"]
