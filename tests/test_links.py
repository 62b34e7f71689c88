"""Ingredients, attribution and concepts in the bundled pipeline."""

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import adescope
from adescope.training.drug_names import build_names
from helpers import write


@pytest.mark.parametrize(
    ("mention", "ingredient"),
    [
        ("Zoloft", "sertraline"),
        ("welbutrin", "bupropion"),
        ("atorvastatine", "atorvastatin"),
        ("xannies", "alprazolam"),
        ("#zoloftproblems", "sertraline"),
        ("Effexor-XR 75mg", "venlafaxine"),
        ("paracetamol", "acetaminophen"),
        ("Tylenol", "acetaminophen"),
        ("Tylenol #3", "acetaminophen/codeine"),
        ("Percocet", "acetaminophen/oxycodone"),
        ("my meds", None),
        ("SSRIs", None),
        ("zorblaxin", None),
        ("tenoxicam", None),
        ("vitamin K7", None),
    ],
)
def test_ingredients(nlp, mention, ingredient):
    assert nlp.get_pipe("ingredient_linker").ingredient(mention) == ingredient


def test_users_drug_names(nlp):
    config = {"components.ingredient_linker.names": {"Zorblax": "zorbamine"}}
    linker = spacy.load(nlp.path, config=config).get_pipe("ingredient_linker")
    assert [linker.ingredient(name) for name in ("zorblax", "zorblx")] == ["zorbamine"] * 2


def test_names_from_drugs_at_fda(tmp_path):
    rows = [
        "DrugName\tActiveIngredient",
        "ZORB XR\tZORBAMINE HYDROCHLORIDE MONOHYDRATE",
        "DUO\tZORBAMINE SULFATE; AQUILOL",
        "SALTY\tPOTASSIUM CHLORIDE",
        "EITHER\tAQUILOL",
        "EITHER\tZORBAMINE",
    ]
    write(tmp_path, {"Products.txt": "\n".join(rows)})
    names = build_names([], [("duo pills", "zorbamine-aquilol")], tmp_path / "Products.txt")
    assert [names[name] for name in ("zorb", "duo", "salty", "either")] == [
        "zorbamine",
        "aquilol/zorbamine",
        "potassium chloride",
        None,
    ]


@pytest.mark.parametrize(
    ("post", "drugs"),
    [
        ("switched from zoloft to lexapro and now I can't sleep", [["escitalopram"]]),
        ("changed from lipitor to crestor, now I have a rash.", [["rosuvastatin"]]),
        ("zoloft made me vomit, lexapro finally helped", [["sertraline"]]),
        (
            "cipro gave me a rash and prednisone gave me insomnia",
            [["ciprofloxacin"], ["prednisone"]],
        ),
        ("percocet makes me itchy", [["acetaminophen", "oxycodone"]]),
        ("my meds make me dizzy", [[]]),
    ],
)
def test_attribution(nlp, post, drugs):
    assert [span._.drugs for span in nlp(post).ents if span.label_ == "ADE"] == drugs


@pytest.mark.parametrize(
    ("mention", "concept"),
    [
        ("can’t sleep", "insomnia"),
        ("hair is falling out", "alopecia"),
        ("both my calves are cramping", "muscle spasms"),
        ("quarterly tax return", None),
        ("!!!", None),
        ("can't sleeeep", "insomnia"),
        ("diarhea", "diarrhea"),
        ("hyponatraemia", "hyponatremia"),
        ("hypernatremia", None),
        ("neutrophilia", None),
    ],
)
def test_concepts(nlp, mention, concept):
    assert nlp.get_pipe("concept_linker").link(mention) == (concept, None)


@given(st.text())
def test_any_mention_can_be_looked_up(nlp, mention):
    assert nlp.get_pipe("concept_linker").link(mention)[1] is None
    assert nlp.get_pipe("ingredient_linker").ingredient(mention) != ""


@pytest.fixture
def release(tmp_path):
    """Invented terms and codes, in the format of a MedDRA release."""
    terms = [(1, "Sleep lacking"), (2, "Thumb swelling"), (3, "Café spots")]
    lowest = [(1, "Sleep lacking", 1, "Y"), (4, "Insomnia", 1, "Y"), (5, "Swollen thumb", 3, "N")]
    files = {
        "pt.asc": [f"{code}${name}$$9$$$$$$$$" for code, name in terms],
        "llt.asc": [f"{code}${name}${pt}$$$$$$${now}$$" for code, name, pt, now in lowest],
    }
    (tmp_path / "MedAscii").mkdir()
    for name, lines in files.items():
        (tmp_path / "MedAscii" / name).write_bytes("\r\n".join([*lines, ""]).encode("cp1252"))
    return tmp_path


def test_meddra_gives_terms_and_codes_that_training_never_saw(release, tmp_path):
    adescope.load(vocabulary=release).to_disk(tmp_path / "saved")
    nlp = spacy.load(tmp_path / "saved")
    event = nlp("zoloft keeps me up all night").ents[-1]
    assert (event._.concept, event._.code) == ("Sleep lacking", "1")
    link = nlp.get_pipe("concept_linker").link
    assert link("swollen thumb") == ("Thumb swelling", "2")
    assert link("diarrhea") == (None, None)


def test_a_vocabulary_as_csv(tmp_path):
    write(
        tmp_path, {"a.csv": "Our terms\nCode;Term;Synonyms\n007;Tummy trouble;nausea|belly ache\n"}
    )
    link = adescope.load(vocabulary=tmp_path / "a.csv").get_pipe("concept_linker").link
    assert link("queasy") == link("my belly aches") == ("Tummy trouble", "007")


def test_bad_vocabularies(release):
    (release / "MedAscii/llt.asc").unlink()
    write(release, {"a.csv": "words,number\na,1\n", "b.csv": "name\n"})
    faults = {"": "llt.asc is missing", "a.csv": "needs one column 'name'", "b.csv": "no terms"}
    for name, message in faults.items():
        with pytest.raises(adescope.AdescopeError, match=message):
            adescope.load(vocabulary=release / name)
