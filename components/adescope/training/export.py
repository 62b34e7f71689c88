"""Turns a trained pipeline into one for CPUs: the same heads on an int8 ONNX Runtime encoder."""

import tempfile
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from onnxruntime.quantization import quantize_dynamic
from spacy.language import Language
from spacy.util import load_model_from_config
from thinc.api import Config
from tokenizers import Tokenizer

from .. import __version__
from ..encoder.onnx import GRAPH, SCOUT, WORDPIECES
from ..encoder.pieces import Pieces
from ..errors import AdescopeError
from ..pipeline.head import Head
from ..pipeline.ner import AdeTagger
from ..pipeline.tagger import BioTagger
from .scout import Scout, distil, practice_posts

WINDOWS = "adescope.windows.v1"


def export(trained: Language, corpus: Path, scout_posts: int) -> Language:
    """A scout practises on so many posts from the corpus; 0 leaves it out.

    The result has a new vocabulary, so no word of the train or dev posts goes with it.
    """
    if "transformer" not in trained.pipe_names:
        raise AdescopeError("Only a pipeline with a transformer component can be exported.")
    components: dict[str, Any] = dict(trained.pipeline, tokenizer=trained.tokenizer)
    transformer = components.pop("transformer")
    heads = transformer.listening_components
    if others := [name for name in heads if not isinstance(components[name], Head)]:
        raise AdescopeError(f"Only adescope's heads can be exported, not {', '.join(others)}.")

    config = _config(trained.config.interpolate(), heads, transformer.model.get_dim("nO"))
    nlp = load_model_from_config(config, auto_fill=True)
    nlp.meta.update(name="adescope", version=__version__, requirements=[f"adescope>={__version__}"])
    copies: dict[str, Any] = dict(nlp.pipeline, tokenizer=nlp.tokenizer)
    pieces = wordpieces(transformer.model.tokenizer)
    posts = islice(practice_posts(trained, Pieces(pieces), corpus), scout_posts)
    taggers = [components[name] for name in heads if isinstance(components[name], BioTagger)]
    taggers.sort(key=lambda tagger: not isinstance(tagger, AdeTagger))
    scouted = scout_posts and any(isinstance(tagger, AdeTagger) for tagger in taggers)
    graphs = _graphs(
        transformer.model.transformer, distil(trained, taggers, posts) if scouted else None
    )
    copies["onnx_encoder"].set_files(graphs | {WORDPIECES: pieces})
    for name, component in components.items():
        if name in heads:
            copies[name].model.layers[-1].from_bytes(component.model.layers[-1].to_bytes())
        elif hasattr(component, "to_bytes"):
            copies[name].from_bytes(component.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    return nlp


def _config(trained: Config, heads: list[str], width: int) -> Config:
    nlp, components = trained["nlp"], trained["components"]
    if components.pop("transformer")["model"]["get_spans"] != {"@span_getters": WINDOWS}:
        raise AdescopeError(f"Only a transformer whose get_spans is {WINDOWS} can be exported.")
    nlp["pipeline"] = [
        name if name != "transformer" else "onnx_encoder" for name in nlp["pipeline"]
    ]
    components["onnx_encoder"] = {"factory": "onnx_encoder"}
    for name in heads:
        reader = {"@architectures": "adescope.DocTensor.v1", "width": width}
        components[name]["model"]["tok2vec"] = reader
    return Config({"nlp": nlp, "components": components})


class _OneWindow(torch.nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        encoder.set_attn_implementation("eager")  # plain operations, which ONNX Runtime fuses
        self.encoder = encoder

    def forward(self, window: torch.Tensor) -> torch.Tensor:
        key = "inputs_embeds" if window.is_floating_point() else "input_ids"
        return self.encoder(**{key: window}).last_hidden_state


def _graphs(encoder: Any, scout: Scout | None) -> dict[str, bytes]:
    """A scout holds the embeddings, and hands them on to the transformer."""
    ids = torch.full((2, 16), 5)
    if scout is None:
        return {GRAPH: int8_graph(_OneWindow(encoder), "ids", ids[:1])}
    return {
        SCOUT: int8_graph(scout, "ids", ids, only=["Gather"]),
        GRAPH: int8_graph(_OneWindow(encoder), "embeddings", scout.table(ids[:1])),
    }


def int8_graph(
    module: torch.nn.Module, name: str, sample: torch.Tensor, only: list[str] | None = None
) -> bytes:
    free_axes = (0, 1) if len(sample) > 1 else (1,)
    program = torch.onnx.export(
        module.eval(),
        (sample,),
        input_names=[name],
        dynamic_shapes=(dict.fromkeys(free_axes, torch.export.Dim.DYNAMIC),),
        verbose=False,
    )
    assert program is not None
    ClearMetadataAndDocStringPass()(program.model)  # stack traces, with this machine's paths
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, GRAPH)
        # Seven-bit weights for products: eight can saturate on a CPU without VNNI.
        quantize_dynamic(program.model_proto, path, only, per_channel=True, reduce_range=not only)
        return path.read_bytes()


def wordpieces(of_transformer: Any) -> bytes:
    tokenizer = Tokenizer.from_str(of_transformer.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer.to_str().encode()
