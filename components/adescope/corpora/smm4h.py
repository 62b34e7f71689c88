"""Tweets of the SMM4H shared tasks, and the SNAX benchmark drawn from them."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..annotations import ADE, DRUG
from ..files.table import unquote
from .gold import Dropped, GoldPost, Mark, split_by_key

RawSpan = tuple[int, int, str, str]  # offsets into the raw field, the words they cover, a code
Tweets = dict[str, tuple[str, list[RawSpan]]]


def read_smm4h2021(folder: Path, dropped: Dropped) -> Iterator[GoldPost]:
    """Task 1. Its validation set is our test set, as the task's own is not public."""
    for name, split in (("train", "train"), ("valid", "test")):
        files = folder / name
        classes = {row[0]: row[1] for row in _rows(files / "class.tsv")}
        spans = defaultdict(list)
        for tweet_id, _, start, end, words, code in _rows(files / "spans_norm.tsv"):
            spans[tweet_id].append((int(start), int(end), words, code.strip()))
        for tweet_id, raw in _rows(files / "tweets.tsv"):
            if classes.get(tweet_id) == "ADE" and not spans[tweet_id]:
                dropped["tweets of class ADE without a span"] += 1
            else:
                yield _tweet(raw, spans[tweet_id], split, dropped)


def read_covid(folder: Path, dropped: Dropped) -> Iterator[GoldPost]:
    """Task 6 of 2021: a class for each tweet. Here too the validation set is our test set."""
    for name, split in (("train", "train"), ("valid", "test")):
        for _, raw, label in _rows(folder / f"{name}.tsv")[1:]:
            yield GoldPost(unquote(raw), split, post_class=label.strip()).without(ADE, DRUG)


def read_smm4h2020(folder: Path, dropped: Dropped) -> Iterator[GoldPost]:
    """Task 3, and the tweets of task 2 that are known to hold no event.

    A twentieth makes a dev set. Most tweets with a report are SNAX's too, so use it with SNAX's.
    """
    tweets = _task3(folder)
    for tweet_id, _, has_event, raw in _task2(folder):
        if has_event == "0":
            tweets.setdefault(tweet_id, (raw, []))
        elif tweet_id not in tweets:
            dropped["tweets of class 1 without a span"] += 1
    for tweet_id, (raw, spans) in tweets.items():
        yield _tweet(raw, spans, split_by_key(tweet_id, dev=0.05), dropped)


def read_smm4h2020_unmarked(folder: Path, dropped: Dropped) -> Iterator[GoldPost]:
    """The tweets of task 2 that hold a report, but to which task 3 gives no span."""
    marked = _task3(folder)
    for tweet_id, _, has_event, raw in _task2(folder):
        if has_event == "1" and tweet_id not in marked:
            yield GoldPost(unquote(raw), "train", post_class="A").without(ADE, DRUG)


def read_snax(folder: Path, dropped: Dropped) -> Iterator[GoldPost]:
    """The real training tweets, the artificial samples and the test set.

    SNAX has no dev set. A fifth of train makes one, each sample going with its source tweet.
    """
    smm4h = folder.parent / "smm4h2020"
    tweets = {row[0]: (row[3], list[RawSpan]()) for row in _task2(smm4h)} | _task3(smm4h)
    lists = [("train.id", None), *((f"{name}.id", name) for name in "AXNS")]
    for name, post_class in lists:
        for tweet_id in re.findall(r"\d+", (folder / name).read_text("utf-8")):
            if tweet_id not in tweets:
                dropped["ids without a tweet"] += 1
                continue
            raw, spans = tweets[tweet_id]
            split = "test" if post_class else split_by_key(tweet_id, dev=0.2)
            post = _tweet(raw, [] if post_class in ("N", "S") else spans, split, dropped)
            post.post_class = post_class or post.post_class
            yield post
    with (folder / "neg_spec_samples.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            post_class, tweet_id, _ = row["tweet_id"].split("_")
            split = split_by_key(tweet_id, dev=0.2)
            source = tweets[tweet_id][0] if tweet_id in tweets else None
            post = GoldPost(row["tweet"], split, post_class=post_class, source=source)
            yield post.without(DRUG).reported_only()


def read_snax_real(folder: Path, dropped: Dropped) -> Iterator[GoldPost]:
    """SNAX's real training tweets, as the dev set of a model that trains on no tweet."""
    return (post for post in read_snax_train(folder, dropped) if post.post_class in ("A", "X"))


def read_snax_train(folder: Path, dropped: Dropped) -> Iterator[GoldPost]:
    """As `read_snax_real`, with the artificial samples: a dev set that is mixed as the test is."""
    for post in read_snax(folder, dropped):
        if post.split != "test":
            post.split = "dev"
            yield post


def _rows(path: Path) -> list[list[str]]:
    """Quote marks stay: offsets count them, and some are never closed."""
    return [line.split("\t") for line in path.read_text("utf-8").split("\n") if line]


def _task2(folder: Path) -> Iterator[list[str]]:
    for name in ("training", "validation"):
        yield from _rows(folder / f"task2_en_{name}.tsv")[1:]


def _task3(folder: Path) -> Tweets:
    tweets: Tweets = {}
    for name in ("training", "validation"):
        for tweet_id, start, end, _, words, _, raw, *_ in _rows(folder / f"task3_{name}.tsv")[1:]:
            _, spans = tweets.setdefault(tweet_id, (raw, []))
            if start:
                spans.append((int(start), int(end), words, ""))
    return tweets


def _tweet(raw: str, spans: list[RawSpan], split: str, dropped: Dropped) -> GoldPost:
    text = unquote(raw)

    def unquoted(offset: int) -> int:
        return min(len(raw[1:offset].replace('""', '"')), len(text)) if text != raw else offset

    post = GoldPost(text, split, post_class="A" if spans else "X")
    for start, end, words, code in spans:
        start, end = unquoted(start), unquoted(end)
        if _letters(text[start:end]) != _letters(words):  # wrong offsets: take the nearest match
            found = re.finditer(re.escape(words.strip('" ')), text, re.IGNORECASE)
            places = [(abs(match.start() - start), *match.span()) for match in found]
            if not places:
                dropped["spans whose words are not in the tweet"] += 1
                continue
            _, start, end = min(places)
        post.entities.append(Mark(start, end, ADE, code=code))
    return post.without(DRUG).reported_only()


def _letters(text: str) -> str:
    return re.sub(r'["\s]', "", text.lower())
