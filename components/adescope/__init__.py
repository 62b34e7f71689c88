"""Find adverse drug events in patients' posts."""

from .display import render
from .errors import AdescopeError
from .loading import load

__version__ = "0.2.0"
__all__ = ["AdescopeError", "load", "render"]
