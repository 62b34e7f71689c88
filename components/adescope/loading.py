from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from .errors import AdescopeError
from .files.vocabulary import read_vocabulary
from .gpu import gpu_settings
from .pipeline.concepts import ConceptLinker

BUNDLED_MODEL = Path(__file__).parent / "model"


def load(
    name_or_path: str | Path | None = None,
    *,
    vocabulary: str | Path | None = None,
    min_score: float | None = None,
    scout: bool = True,
    gpu: int = -1,
) -> Language:
    """Load the bundled pipeline, or one from an installed package or a folder.

    With `vocabulary`, the folder of a MedDRA release or a CSV file, events link to its terms.
    Reports that score under `min_score` are left out; each model has its own default.
    Without its `scout`, an exported pipeline sends every post through the transformer.
    `gpu`, a GPU's number, runs a torch pipeline there in mixed precision.
    """
    if min_score is not None and not 0 <= min_score <= 1:
        raise AdescopeError(f"The minimum score must lie between 0 and 1: {min_score}")
    terms = None if vocabulary is None else read_vocabulary(Path(vocabulary))
    nlp = _load(BUNDLED_MODEL if name_or_path is None else name_or_path, gpu_settings(gpu))
    if terms:
        concept_linker(nlp).use_vocabulary(terms)
    if min_score is not None:
        configure(nlp, "ade_filter", min_score=min_score)
    if not scout and "onnx_encoder" in nlp.pipe_factories.values():
        configure(nlp, "onnx_encoder", skip_below=0.0)
    return nlp


def concept_linker(nlp: Language) -> ConceptLinker:
    for _, component in nlp.pipeline:
        if isinstance(component, ConceptLinker):
            return component
    raise AdescopeError("The model has no concept_linker to use the vocabulary.")


def configure(nlp: Language, factory: str, **settings: Any) -> None:
    """Change a loaded component's settings, in the config that is saved with it too."""
    names = [name for name, other in nlp.pipe_factories.items() if other == factory]
    if not names:
        raise AdescopeError(f"The model has no {factory} to take {', '.join(settings)}.")
    for name in names:
        nlp.get_pipe_config(name).update(settings)
        for key, value in settings.items():
            setattr(nlp.get_pipe(name), key, value)


def _load(model: str | Path, overrides: dict[str, Any]) -> Language:
    if Path(model, "config.cfg").is_file():
        model = Path(model)
    elif model not in spacy.util.get_installed_models():
        raise AdescopeError(
            f"No model at '{model}'. Give the folder of a saved spaCy pipeline "
            "or the name of an installed one."
        )
    try:
        return spacy.load(model, config=overrides)
    except Exception as error:  # ONNX Runtime's have no common class
        cause = str(error).strip().split("\n")[0]
        if "[E002]" in cause and "'transformer'" in cause:
            cause = "it needs torch. Use its exported form, or install adescope's train extra."
        elif overrides and "config overrides" in cause:
            cause = "a GPU needs the torch pipeline, not its exported form."
        raise AdescopeError(f"Cannot load the model at '{model}': {cause}") from error
