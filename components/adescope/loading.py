from pathlib import Path

import spacy
from spacy.language import Language

from .errors import AdescopeError

BUNDLED_MODEL = Path(__file__).parent / "model"


def load(name_or_path: str | Path | None = None) -> Language:
    """Load the bundled pipeline, or one from an installed package or a folder."""
    model = BUNDLED_MODEL if name_or_path is None else name_or_path
    try:
        return spacy.load(model)
    except (OSError, AttributeError) as error:  # the latter: a package that is no pipeline
        raise AdescopeError(
            f"No model at '{model}'. Give the folder of a saved spaCy pipeline "
            "or the name of an installed one."
        ) from error
