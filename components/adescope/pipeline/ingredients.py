"""`ingredient_linker`: gives each drug its generic name, or none where it is unsure."""

import json
import re
import unicodedata
from functools import lru_cache

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import DRUG, labelled, prepare, register_extensions
from ..stored import StoredPipe
from .lexicon import fold
from .spelling import Speller

NAMES = "names.json"  # each name's ingredient; null for a name that stands for no single one
PREFIX_FROM = 6  # letters of a name that starts a hashtag, as in #zoloftproblems
MAX_NAME_CHARS = 100

# Words that name a dose or a form. "PM", "D" and "3" are not among them: they add an ingredient.
_FORM = re.compile(
    r"\d\d+s?|\d+(mc?g|g|ml)|mc?g|ml|my|the|generic|brand|oral|topical|iv|hcl|hydrochloride"
    r"|[xscdeil]r|xl|la|odt|extended|release|extra|strength"
    r"|(pill|tab|tablet|cap|capsule|shot|injection|infusion|pen|cream|gel|drop|spray|inhaler)s?"
    r"|patch(es)?|(gum|ring|implant|lozenge|booster)s?"
)
_GLUED_DOSE = re.compile(r"(?<=[a-z]{4})\d+$")


def name_key(name: str) -> str:
    """A name without case, accents, punctuation, dose and form."""
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
    )
    words = re.findall(r"[^\W_]+", fold(letters))
    return " ".join(word for word in words if word != "and" and not _FORM.fullmatch(word))


@Language.factory(
    "ingredient_linker",
    requires=["doc.ents"],
    assigns=["span._.ingredient"],
    default_config={"names": {}},
)
def make_ingredient_linker(nlp: Language, name: str, names: dict[str, str]) -> "IngredientLinker":
    prepare(nlp)
    return IngredientLinker(name, names)


class IngredientLinker(StoredPipe):
    file_names = (NAMES,)

    def __init__(self, name: str, names: dict[str, str]) -> None:
        super().__init__(name, names)
        self._own_names = {name_key(key): ingredient for key, ingredient in names.items()}

    def read_files(self) -> None:
        self._names: dict[str, str | None] = json.loads(self.files[NAMES]) | self._own_names
        self._speller = Speller(self._names)
        self.ingredient = lru_cache(maxsize=20_000)(self._look_up)

    def __call__(self, doc: Doc) -> Doc:
        self.require_files()
        register_extensions()
        for drug in labelled(doc.ents, DRUG):
            drug._.ingredient = self.ingredient(drug.text)
        return doc

    def _look_up(self, mention: str) -> str | None:
        if len(mention) > MAX_NAME_CHARS or not (key := name_key(mention)):
            return None
        for spelling in (
            key,
            key.replace(" ", ""),
            key.removesuffix("s"),
            _GLUED_DOSE.sub("", key),
        ):
            if spelling in self._names:
                return self._names[spelling]
        if " " not in key:
            return self._corrected(key) or self._leading(key)
        parts = [self.ingredient(word) for word in key.split()]
        if all(parts):  # "zoloft/sertraline", or a combination spelt out
            return "/".join(sorted({name for part in parts if part for name in part.split("/")}))
        return self._corrected(key) if min(map(len, key.split())) > 2 else None

    def _corrected(self, key: str) -> str | None:
        """The ingredient of the nearest names, if they are near and agree."""
        found = {self._names[name] for name in self._speller.nearest(key)}
        return found.pop() if len(found) == 1 else None

    def _leading(self, key: str) -> str | None:
        starts = (key[:end] for end in range(len(key) - 3, PREFIX_FROM - 1, -1))
        return next((self._names[start] for start in starts if start in self._names), None)
