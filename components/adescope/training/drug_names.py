"""Builds the table of `ingredient_linker` from our names, the posts' labels and Drugs@FDA."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..corpora.synthetic import DRUG_CLASS
from ..pipeline.concepts import Term
from ..pipeline.ingredients import name_key

AGREEMENT = 0.75  # the share of a name's uses that must mean one ingredient

_SALT = re.compile(
    r" (\w*hydrochloride|hydrobromide|sulfate|\w*sodium|\w*potassium|calcium|magnesium|acetate"
    r"|\w*tartrate|\w*maleate|\w*mesylate|besylate|citrate|\w*phosphate|succinate|\w*fumarate"
    r"|bromide|chloride|\w*hydrate|anhydrous|oxalate|pamoate|\w*propionate|valerate|decanoate"
    r"|enanthate|cypionate|palmitate|furoate|hyclate|tosylate|tromethamine|aspartate|saccharate"
    r"|nitrate|lactate|gluconate|malate|benzoate|carbonate|acetonide|xinafoate|polistirex"
    r"|medoxomil|cilexetil|axetil|etexilate|disoproxil|recombinant|napsylate|meglumine"
    r"|bisulfate|polacrilex|\w*sylate|erbumine|undecanoate|butyrate|pegol|synthetic)$"
)
# After these, the salt is the drug: "potassium chloride".
_NO_DRUG_ALONE = re.compile(
    r"(\w*sodium|potassium|calcium|magnesium|zinc|ferr\w+|alumin\w+|ammonium|silver|barium|\w*ethyl)"
)

Use = tuple[str, str]  # a name, and the ingredient that it stood for


def build_names(
    ours: list[Term], labels: Iterable[Use], products: Path | None
) -> dict[str, str | None]:
    """Our names overrule the posts' labels, and those overrule Drugs@FDA."""
    written = [(name, term.name) for term in ours for name in (term.name, *term.synonyms)]
    sources = [list(_read_products(products)) if products else [], list(labels), written]
    usual = {name_key(name): ingredient for name, ingredient in written if "/" not in ingredient}
    singles = {part for source in sources for _, label in source for part in label.split("/")}
    names: dict[str, str | None] = {}
    for source in sources:
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        for name, label in source:
            ingredient = _standard(label, singles, usual)
            uses[name_key(name)][ingredient] += 1
            uses[name_key(ingredient)][ingredient] += 1
        for key, counts in uses.items():
            [(best, count)] = counts.most_common(1)
            sure = best != DRUG_CLASS and count >= AGREEMENT * counts.total()
            names[key] = best if sure else None
    return {key: names[key] for key in sorted(names) if len(key) > 2}


def _standard(label: str, singles: set[str], usual: dict[str, str]) -> str:
    """A combination's ingredients in alphabetical order, however they were joined."""
    parts = re.split(r"/|-|, | and ", label)
    parts = parts if singles.issuperset(parts) else label.split("/")
    return "/".join(sorted({usual.get(name_key(part), part) for part in parts}))


def _read_products(path: Path) -> Iterator[Use]:
    with path.open(encoding="cp1252", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            parts = re.split("[;/]", re.sub(r"\(.*?\)", "", row["ActiveIngredient"].lower()))
            ingredient = "/".join(_without_salt(part.split(",")[0].strip()) for part in parts)
            yield row["DrugName"], ingredient
            yield row["ActiveIngredient"], ingredient


def _without_salt(name: str) -> str:
    name = re.sub(r"(?<=mab|ept)-[a-z]{4}$", "", name)  # a biosimilar's suffix
    while (base := _SALT.sub("", name)) != name and not _NO_DRUG_ALONE.fullmatch(base):
        name = base
    return name
