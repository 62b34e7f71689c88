import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from adescope.annotations import get_cue
from adescope.corpora.augment import augment, variant
from adescope.corpora.gold import to_doc
from adescope.corpora.guard import assemble
from adescope.corpora.synthetic import parse_markup
from helpers import texts


class FirstChoice(random.Random):
    def choice(self, options):
        return options[0]


def gold(line):
    return to_doc(parse_markup(line.replace("]", "](ADE:x)").replace("zorb", "[zorb](DRUG:x)")))


@pytest.mark.parametrize(
    ("post", "negated", "speculated"),
    [
        ("zorb gave me [gas]", "zorb didn't give me gas", "zorb might give me gas"),
        ("I'm so [dizzy]", "I'm not so dizzy", "I'm maybe so dizzy"),
        ("i've felt [low]", "i've not felt low", "i've maybe felt low"),
        ("zorb: #[rash] and [gas]", "zorb: no #rash and gas", "zorb: possible #rash and gas"),
        ("ugh, the [zaps]", "ugh, never had the zaps", "ugh, worried about the zaps"),
        ("zorb. [no appetite]", None, "zorb. possible no appetite"),
        ("zorb is fine", None, None),
    ],
)
def test_variants(post, negated, speculated):
    made = [variant(gold(post), kind, FirstChoice()) for kind in ("negation", "speculation")]
    assert [doc and doc.text for doc in made] == [negated, speculated]


@given(
    st.lists(st.sampled_from(["[gas]", "[feel ill]", "zorb", "made", "is", "the", ",", "."])),
    st.randoms(),
)
def test_every_event_ends_up_in_a_scope_and_drugs_stay(words, rng):
    post = gold(" ".join(["[gas]", *words]))
    doc = variant(post, "speculation", rng)
    assert texts(doc.ents) == [("zorb", "DRUG")] * words.count("zorb")
    assert len(doc.spans["ade_filtered"]) == len(post.ents) - len(doc.ents)
    for event in doc.spans["ade_filtered"]:
        [scope] = (s for s in doc.spans["speculation"] if s.start <= event.start < s.end)
        assert get_cue(scope).end <= event.start < event.end <= scope.end


def test_variants_of_a_held_out_post_stay_out_of_training(tmp_path):
    (tmp_path / "mine").mkdir()
    docs = [gold("zorb gave me [gas]"), gold("zorb gave me [hives]")]
    DocBin(docs=docs).to_disk(tmp_path / "mine/train.spacy")
    DocBin(docs=docs[:1]).to_disk(tmp_path / "mine/dev.spacy")
    assert "4 variants of the 2" in augment(tmp_path, "mine")
    report = list(assemble(tmp_path, ["mine_augmented"], ["mine"], tmp_path))
    assert report[-1] == "train: 2 from mine_augmented, after removing 2 leaks"
