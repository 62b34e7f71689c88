"""Model-made spans for posts that are known to hold a report, but not where."""

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import ADE, DRUG, labelled
from .gold import GoldPost, Mark, to_doc

LIKE_THE_BEST = 0.5  # a span needs this share of the post's best score


def find_spans(nlp: Language, posts: Iterable[Doc]) -> Iterator[Doc]:
    """However unsure the model is of a post's best span, it counts. A post with none is lost."""
    for doc in nlp.pipe(post.text for post in posts if post.cats.get("A")):
        if events := labelled(doc.ents, ADE):
            least = LIKE_THE_BEST * max(event._.score for event in events)
            marks = [Mark(e.start_char, e.end_char, ADE) for e in events if e._.score >= least]
            post = GoldPost(doc.text, "train", marks, post_class="A")
            yield to_doc(post.without(DRUG).reported_only())
