import random
import time
from pathlib import Path

import negspacy.negation  # noqa: F401 (registers the negex factory)
import spacy
from spacy.language import Language
from spacy.tokens import DocBin
from spacy.training import Example

import adescope
from adescope.cli import make_app, run

STOCK_BATCH_SIZES = (4, 8, 16, 32, 64, 128, 256)
TUNING_POSTS = 256

app = make_app()


def stock_pipeline(encoder: str) -> Language:
    """`transformer`, `ner` and `negex`, as spaCy's quickstart and negspacy's README set them up.

    The `ner` head is not trained, which leaves the work per post the same.
    """
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("transformer", config={"model": {"name": encoder}})
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    nlp.add_pipe("ner", config={"model": {"tok2vec": listener, "use_upper": False}})
    nlp.add_pipe("negex")
    gold = {"entities": [(0, 6, "DRUG"), (7, 13, "ADE")]}
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("zoloft nausea"), gold)])
    return nlp


def posts_per_second(nlp: Language, texts: list[str], batch_size: int | None = None) -> float:
    started = time.perf_counter()
    for _ in nlp.pipe(texts, batch_size=batch_size):
        pass
    return len(texts) / (time.perf_counter() - started)


@app.command()
def main(
    posts: Path,
    count: int = 1000,
    model: str | None = None,
    encoder: str = "google-bert/bert-base-uncased",
) -> None:
    """Time `nlp.pipe` beside a stock pipeline, on distinct posts from a .spacy file."""
    docs = DocBin().from_disk(posts).get_docs(spacy.blank("en").vocab)
    texts = list(dict.fromkeys(doc.text for doc in docs))
    random.Random(0).shuffle(texts)
    tuning, timed = texts[:TUNING_POSTS], texts[TUNING_POSTS : TUNING_POSTS + count]
    if not timed:
        raise adescope.AdescopeError(f"{posts} must hold more than {TUNING_POSTS} distinct posts.")
    ours, stock = adescope.load(model), stock_pipeline(encoder)
    for nlp in (ours, stock):
        posts_per_second(nlp, tuning)  # warm up

    rates = {size: posts_per_second(stock, tuning, size) for size in STOCK_BATCH_SIZES}
    best = max(rates, key=rates.__getitem__)
    print("Stock by batch size:", ", ".join(f"{size}: {rate:.1f}" for size, rate in rates.items()))
    stock_rate, our_rate = posts_per_second(stock, timed, best), posts_per_second(ours, timed)
    print(f"Stock, batch size {best}: {stock_rate:.1f} posts/s on {len(timed)} posts")
    print(f"adescope: {our_rate:.0f} posts/s, {our_rate / stock_rate:.1f} times the stock pipeline")


if __name__ == "__main__":
    run(app)
