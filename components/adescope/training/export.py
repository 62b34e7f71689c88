"""Turns a trained pipeline into one for CPUs: the same heads on an int8 ONNX Runtime encoder."""

import tempfile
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
from ..encoder.onnx import GRAPH, WORDPIECES
from ..errors import AdescopeError
from ..pipeline.head import Head

WINDOWS = "adescope.windows.v1"


def export(trained: Language) -> Language:
    """The result has a new vocabulary, so no word of the train or dev posts goes with it."""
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
    copies["onnx_encoder"].set_files(
        {
            GRAPH: _int8_graph(transformer.model.transformer),
            WORDPIECES: wordpieces(transformer.model.tokenizer),
        }
    )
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
    def __init__(self, encoder: torch.nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.encoder(input_ids=ids).last_hidden_state


def _int8_graph(encoder: Any) -> bytes:
    encoder.set_attn_implementation("eager")  # plain operations, which ONNX Runtime fuses
    program = torch.onnx.export(
        _OneWindow(encoder).eval(),
        (torch.full((1, 16), 5),),
        input_names=["ids"],
        dynamic_shapes=({1: torch.export.Dim.DYNAMIC},),
        verbose=False,
    )
    assert program is not None
    ClearMetadataAndDocStringPass()(program.model)  # stack traces, with this machine's paths
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, GRAPH)
        # Seven-bit weights: eight can saturate on a CPU without VNNI.
        quantize_dynamic(program.model_proto, path, per_channel=True, reduce_range=True)
        return path.read_bytes()


def wordpieces(of_transformer: Any) -> bytes:
    tokenizer = Tokenizer.from_str(of_transformer.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer.to_str().encode()
