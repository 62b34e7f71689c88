"""Find adverse drug events in patients' posts."""

from .display import render
from .errors import AdescopeError
from .loading import load

__version__ = "0.1.0"
__all__ = ["AdescopeError", "load", "render"]
