from pathlib import Path

import spacy
from spacy.language import Language

from .errors import AdescopeError
from .files.vocabulary import read_vocabulary
from .pipeline.concepts import ConceptLinker

BUNDLED_MODEL = Path(__file__).parent / "model"


def load(
    name_or_path: str | Path | None = None, *, vocabulary: str | Path | None = None
) -> Language:
    """Load the bundled pipeline, or one from an installed package or a folder.

    With `vocabulary`, the folder of a MedDRA release or a CSV file, events link to its terms.
    """
    terms = None if vocabulary is None else read_vocabulary(Path(vocabulary))
    nlp = _load(BUNDLED_MODEL if name_or_path is None else name_or_path)
    if terms:
        linkers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, ConceptLinker)]
        if not linkers:
            raise AdescopeError("The model has no concept_linker to use the vocabulary.")
        linkers[0].use_vocabulary(terms)
    return nlp


def _load(model: str | Path) -> Language:
    if Path(model, "config.cfg").is_file():
        model = Path(model)
    elif model not in spacy.util.get_installed_models():
        raise AdescopeError(
            f"No model at '{model}'. Give the folder of a saved spaCy pipeline "
            "or the name of an installed one."
        )
    try:
        return spacy.load(model)
    except Exception as error:  # ONNX Runtime's have no common class
        cause = str(error).strip().split("\n")[0]
        if "[E002]" in cause and "'transformer'" in cause:
            cause = "it needs torch. Use its exported form, or install adescope's train extra."
        raise AdescopeError(f"Cannot load the model at '{model}': {cause}") from error
