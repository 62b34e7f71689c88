"""BioScope (Vincze et al. 2008): negation and speculation scopes in biomedical papers."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from ..annotations import ADE, DRUG, REASONS
from .gold import Dropped, GoldPost, Mark, split_by_key


def read_bioscope(folder: Path, dropped: Dropped) -> Iterator[GoldPost]:
    """A post for each sentence. A document's sentences stay in one split."""
    for name in ("abstracts.xml", "full_papers.xml"):
        for document in ElementTree.parse(folder / name).iter("Document"):
            split = split_by_key(document.findtext("DocID", ""), dev=0.1, test=0.1)
            for sentence in document.iter("sentence"):
                yield _sentence(sentence, split, dropped)


def _sentence(sentence: ElementTree.Element, split: str, dropped: Dropped) -> GoldPost:
    post = GoldPost("", split, scopes={kind: [] for kind in REASONS})
    places = {}

    def walk(element: ElementTree.Element) -> None:
        start = len(post.text)
        post.text += element.text or ""
        for child in element:
            walk(child)
            post.text += child.tail or ""
        places[element] = (start, len(post.text))

    walk(sentence)
    for scope in sentence.iter("xcope"):
        cue = next((cue for cue in scope.iter("cue") if cue.get("ref") == scope.get("id")), None)
        if cue is None:
            dropped["scopes without a cue inside"] += 1
        else:
            kind = cue.attrib["type"]
            post.scopes[kind].append(Mark(*places[scope], kind, places[cue]))
    return post.without(ADE, DRUG)
