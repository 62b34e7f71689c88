"""The corpora that adescope can convert, and the conversion itself."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc, DocBin

from ..errors import AdescopeError
from .bioscope import read_bioscope
from .cadec import read_cadec
from .gold import Dropped, GoldPost, english, to_doc
from .jsonl import read_jsonl
from .phee import read_phee
from .psytar import read_psytar
from .smm4h import (
    read_covid,
    read_smm4h2020,
    read_smm4h2020_unmarked,
    read_smm4h2021,
    read_snax,
    read_snax_real,
    read_snax_train,
)
from .synthetic import read_synthetic

Reader = Callable[[Path, Dropped], Iterator[GoldPost]]


class Corpus(NamedTuple):
    read: Reader
    folder: str
    publisher: str


_SMM4H = "the organisers of the SMM4H shared tasks"
_SNAX = f"github.com/AilabUdineGit/SNAX, with the tweets from {_SMM4H}"
PUBLIC_CORPORA = {
    "psytar": Corpus(read_psytar, "psytar", "its authors, Zolnoori et al."),
    "phee": Corpus(read_phee, "phee", "github.com/ZhaoyueSun/PHEE"),
    "bioscope": Corpus(read_bioscope, "bioscope", "the University of Szeged"),
    "cadec": Corpus(read_cadec, "cadec", "CSIRO's Data Access Portal"),
    "smm4h2020": Corpus(read_smm4h2020, "smm4h2020", _SMM4H),
    "smm4h2020_unmarked": Corpus(read_smm4h2020_unmarked, "smm4h2020", _SMM4H),
    "smm4h2021": Corpus(read_smm4h2021, "smm4h2021/task1", _SMM4H),
    "covid": Corpus(read_covid, "smm4h2021/task6", _SMM4H),
    "snax": Corpus(read_snax, "snax", _SNAX),
    "snax_real": Corpus(read_snax_real, "snax", _SNAX),
    "snax_train": Corpus(read_snax_train, "snax", _SNAX),
}


def find_corpora(posts: Path, data: Path) -> dict[str, Corpus]:
    """The synthetic posts, and the public corpora and folders of JSONL files in `data`."""
    for folder in (posts, data):
        if not folder.is_dir():
            raise AdescopeError(f"There is no folder {folder}.")
    found = {"posts": Corpus(read_synthetic, str(posts), "")}
    for name, corpus in PUBLIC_CORPORA.items():
        if (data / corpus.folder).is_dir():
            found[name] = corpus._replace(folder=str(data / corpus.folder))
    for folder in sorted({path.parent for path in data.glob("*/*.jsonl")}):
        if folder.name in found:
            raise AdescopeError(f"{folder} has the name of a built-in corpus. Rename it.")
        found[folder.name] = Corpus(read_jsonl, str(folder), "")
    return found


def convert(corpus: Corpus, output: Path) -> str:
    """Write a `.spacy` file for each split, and report what was kept and dropped."""
    dropped = Dropped()
    splits: dict[str, DocBin] = defaultdict(lambda: DocBin(store_user_data=True))
    try:
        for post in corpus.read(Path(corpus.folder), dropped):
            if post.text.strip():
                splits[post.split].add(to_doc(post))
            else:
                dropped["empty posts"] += 1
    except FileNotFoundError as error:
        raise AdescopeError(
            f"{error.filename} is missing. Get it from {corpus.publisher}."
        ) from None
    output.mkdir(parents=True, exist_ok=True)
    for stale in output.glob("*.spacy"):
        stale.unlink()
    for split, docs in splits.items():
        docs.to_disk(output / f"{split}.spacy")
    kept = ", ".join(f"{len(splits[split])} {split}" for split in sorted(splits, reverse=True))
    lost = "; ".join(f"{count} {reason}" for reason, count in dropped.items() if count)
    return f"{kept or 'no posts'}. Dropped: {lost or 'nothing'}."


def read_split(converted: Path, name: str, *splits: str) -> list[Doc]:
    """The gold documents of a converted corpus, from those of the splits that it has."""
    paths = [converted / name / f"{split}.spacy" for split in splits]
    if paths := [path for path in paths if path.exists()]:
        return [doc for path in paths for doc in read_docs(path)]
    if name in PUBLIC_CORPORA and not (converted / name).exists():
        corpus = PUBLIC_CORPORA[name]
        raise AdescopeError(
            f"The corpus {name} is missing. Get it from {corpus.publisher}, "
            f"and put it in {corpus.folder}/ in the data folder."
        )
    names = ", ".join(sorted(path.parent.name for path in converted.glob(f"*/{splits[0]}.spacy")))
    raise AdescopeError(f"There is no {splits[0]} set named {name!r}. There are: {names}.")


def write_train_split(converted: Path, name: str, docs: Iterable[Doc]) -> int:
    """Save a corpus that was made from another, and return its size."""
    (converted / name).mkdir(exist_ok=True)
    (split := DocBin(docs=docs, store_user_data=True)).to_disk(converted / name / "train.spacy")
    return len(split)


def read_docs(path: Path) -> list[Doc]:
    return list(DocBin(store_user_data=True).from_disk(path).get_docs(english().vocab))
