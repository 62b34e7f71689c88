"""The joint model's Thinc layers. Those that need torch import it when they are built."""

from collections.abc import Callable
from typing import Any

from spacy.parts_of_speech import IDS
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import (
    Embed,
    Model,
    PyTorchLSTM,
    Softmax,
    chain,
    concatenate,
    list2ragged,
    reduce_last,
    with_array,
)
from thinc.types import Floats2d

from ...encoder.windows import WORD_CHARS

CHARACTERS = "characters"  # the layer that holds the alphabet, and its attribute
UNK = 0
_UPOS_ROWS = {int(tag): row for row, tag in enumerate(sorted(IDS.values()))}

Words = Model[list[Doc], list[Floats2d]]


@registry.architectures("adescope.JointWords.v1")
def build_joint_words(
    tok2vec: Words,
    tok2vec_width: int,
    upos_width: int,
    char_width: int,
    char_lstm_width: int,
    lstm_width: int,
) -> Words:
    """A BiLSTM over each word's encoder vector, UPOS embedding and character LSTM state."""
    upos: Any = chain(Model("upos", _upos_rows), with_array(Embed(upos_width, len(_UPOS_ROWS))))
    words: Any = concatenate(tok2vec, upos, _character_lstm(char_width, char_lstm_width))
    width = tok2vec_width + upos_width + char_lstm_width
    return chain(words, PyTorchLSTM(2 * lstm_width, width, bi=True))


def _upos_rows(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    rows = [[_UPOS_ROWS[token.pos] for token in doc] for doc in docs]
    return [model.ops.asarray1i(doc) for doc in rows], lambda gradients: []


def _character_lstm(char_width: int, lstm_width: int) -> Words:
    embed: Model = Embed(char_width)
    layers: list[Any] = [with_array(embed), PyTorchLSTM(lstm_width, char_width)]
    return Model(
        CHARACTERS,
        _read_characters,
        init=_init_characters,
        layers=[chain(*layers, list2ragged(), reduce_last())],
        refs={"embed": embed},
        attrs={CHARACTERS: ""},
        dims={"nO": lstm_width},
    )


def _init_characters(model: Model, X: Any = None, Y: Any = None) -> None:
    model.get_ref("embed").set_dim("nV", 1 + len(model.attrs[CHARACTERS]))
    model.get_ref("embed").initialize()


def _read_characters(model: Model, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    rows = {char: row for row, char in enumerate(model.attrs[CHARACTERS], UNK + 1)}
    words = [[rows.get(c, UNK) for c in token.text[:WORD_CHARS]] for doc in docs for token in doc]
    states, backprop = model.layers[0]([model.ops.asarray1i(word) for word in words], is_train)

    def backprop_docs(gradients: list[Any]) -> list[Doc]:
        backprop(model.ops.flatten(gradients))
        return []

    return model.ops.unflatten(states, model.ops.asarray1i([len(d) for d in docs])), backprop_docs


@registry.architectures("adescope.ClsClassifier.v1")
def build_cls_classifier() -> Model[list[Doc], Floats2d]:
    """For spaCy's `textcat`: a softmax on the shared transformer's [CLS] vector."""
    from spacy_transformers.layers import TransformerListener

    model: Any = chain(TransformerListener("*"), Model("cls", _read_cls), Softmax())
    model.attrs["multi_label"] = False
    return model


def _read_cls(model: Model, outputs: list[Any], is_train: bool) -> tuple[Any, Callable]:
    """Of a post's first window; zeros for an empty post."""
    states = [output.model_output.get("last_hidden_state") for output in outputs]
    width = max((state.shape[-1] for state in states if state is not None), default=0)
    empty = model.ops.alloc1f(width)
    vectors = model.ops.xp.stack([empty if state is None else state[0, 0] for state in states])

    def backprop(gradients: Any) -> list[Any]:
        results = []
        for output, state, gradient in zip(outputs, states, gradients, strict=True):
            spread = model.ops.xp.zeros_like(state)
            spread[0, 0] = gradient / len(outputs)  # a mean over posts, like the tagger's loss
            d_output = type(output.model_output)(last_hidden_state=spread)
            results.append(type(output)(output.wordpieces, d_output, output.align))
        return results

    return vectors, backprop
