"""Spares srsly a search that costs more than the model does."""

import srsly


def load_msgpack_plugins() -> None:
    """srsly looks through all entry points for every message, and a `Doc` with spans makes many.

    It reads that list only on import, so registering what it finds once changes no result.
    """
    for registry in (srsly.msgpack_encoders, srsly.msgpack_decoders):
        for name, plugin in registry.get_all().items():
            registry.register(name, func=plugin)
        registry.entry_points = False
