"""The work of `adescope extract`: from a file of posts to a file of events, losing nothing."""

import hashlib
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from spacy.language import Language
from spacy.tokens import DocBin
from tqdm import tqdm

from . import __version__
from .errors import AdescopeError
from .files.events import extract, process
from .files.journal import open_journal
from .files.lines import STANDARD_STREAM
from .files.output import check_outputs, put_in_place, replacing
from .files.posts import Source, format_of, read_posts
from .files.records import KEYS, Post, Record, as_text
from .files.results import OUTPUT_FORMATS, store_doc, to_line, write_records
from .files.rows import BadRow
from .loading import load


@dataclass
class Summary:
    posts: int = 0
    resumed: int = 0
    reporting: int = 0
    bad_rows: int = 0
    statuses: Counter[str] = field(default_factory=Counter)

    def count(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            found = [event["status"] for event in record["events"]]
            self.statuses.update(found)
            self.reporting += "affirmed" in found
            self.posts += 1
            yield record


@dataclass
class Extraction:
    source: Source
    output: Path
    bad_rows: Path | None = None
    model: str | None = None
    vocabulary: Path | None = None
    min_score: float | None = None
    gpu: int = -1
    processes: int = 1
    summary: Summary = field(default_factory=Summary)
    _total: int | None = None

    def run(self) -> Summary:
        self._check()
        nlp = load(self.model, vocabulary=self.vocabulary, min_score=self.min_score, gpu=self.gpu)
        if self.processes > 1 and "transformer" in nlp.pipe_factories.values():
            raise AdescopeError("A torch pipeline cannot run in several processes. Export it.")
        with ExitStack() as stack:
            posts = read_posts(self.source, self._bad_row_writer(stack))
            if self.output == STANDARD_STREAM:
                sys.stdout.writelines(map(to_line, self._extract(nlp, posts)))
                sys.stdout.flush()
            elif format_of(self.output) == "spacy":
                self._write_docs(nlp, posts)
            else:
                self._write_through_journal(nlp, posts)
        return self.summary

    def _check(self) -> None:
        """All that can fail before the work starts, bad rows included."""
        if self.output != STANDARD_STREAM and format_of(self.output) not in OUTPUT_FORMATS:
            raise AdescopeError(
                f"The output's name must end in .{', .'.join(OUTPUT_FORMATS)}: {self.output}"
            )
        if taken := set(KEYS).intersection(self.source.columns.keep):
            raise AdescopeError(f"Cannot keep {min(taken)!r}: the output has a key of that name.")
        outputs = [p for p in (self.output, self.bad_rows) if p and p != STANDARD_STREAM]
        path = Path("/dev/stdin") if self.source.path == STANDARD_STREAM else self.source.path
        check_outputs(outputs, [path, *filter(None, [self.vocabulary])])
        if self.source.can_be_read_twice:
            set_aside = (lambda row: None) if self.bad_rows else None
            self._total = sum(1 for _ in read_posts(self.source, set_aside))

    def _bad_row_writer(self, stack: ExitStack) -> Callable[[BadRow], None] | None:
        if self.bad_rows is None:
            return None
        path = stack.enter_context(replacing(self.bad_rows))
        file = stack.enter_context(path.open("w", encoding="utf-8"))

        def write(row: BadRow) -> None:
            self.summary.bad_rows += 1
            print(json.dumps(row._asdict(), default=as_text), file=file, flush=True)

        return write

    def _extract(self, nlp: Language, posts: Iterator[Post]) -> Iterator[Record]:
        return self._progress(extract(nlp, posts, self.processes))

    def _progress(self, records: Iterable[Record]) -> Iterator[Record]:
        done = self.summary.resumed
        bar = tqdm(records, total=self._total, initial=done, unit=" posts", disable=None)
        return self.summary.count(bar)

    def _write_docs(self, nlp: Language, posts: Iterator[Post]) -> None:
        docs = DocBin(store_user_data=True)

        def records() -> Iterator[Record]:
            for record, stored in process(nlp, posts, store_doc, self.processes):
                stored.store_user_data = True  # pickling keeps the data, but not this flag
                docs.merge(stored)
                yield record

        for _ in self._progress(records()):
            pass
        with replacing(self.output) as path:
            docs.to_disk(path)

    def _write_through_journal(self, nlp: Language, posts: Iterator[Post]) -> None:
        with open_journal(self.output, self._key(nlp)) as journal:
            remaining = journal.resume(posts)
            self.summary.resumed = sum(1 for _ in self.summary.count(journal.records()))
            with journal.path.open("a", encoding="utf-8", newline="\n", buffering=1) as file:
                file.writelines(map(to_line, self._extract(nlp, remaining)))
            if (form := format_of(self.output)) == "jsonl":
                put_in_place(journal.path, self.output.resolve())
            else:
                with replacing(self.output) as path:
                    write_records(path, form, journal.records(), self.source.columns.keep)

    def _key(self, nlp: Language) -> str:
        """What must be the same for a run to carry on another's work, beside the posts."""
        digest = hashlib.sha256(repr((__version__, self.source.columns.keep)).encode())
        digest.update(nlp.config.to_bytes())
        for _, component in nlp.components:
            if hasattr(component, "to_bytes"):
                digest.update(component.to_bytes(exclude=["vocab"]))
        return digest.hexdigest()
