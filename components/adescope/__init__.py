"""Find adverse drug events in patients' posts."""

from .display import render
from .errors import AdescopeError
from .loading import load
from .serialising import load_msgpack_plugins

__version__ = "0.3.0"
__all__ = ["AdescopeError", "load", "render"]

load_msgpack_plugins()
