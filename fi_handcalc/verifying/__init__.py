"""`verify`: our numbers beside the library's own."""

from .run import verify

__all__ = ["verify"]
