"""Adds a column of events to a Spark DataFrame. It needs the `spark` extra."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from uuid import UUID, uuid4

import pandas as pd
from pyspark.sql import DataFrame, functions
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import StringType
from spacy.language import Language

from .errors import AdescopeError
from .files.events import extract
from .files.parquet import EVENTS
from .files.records import Post
from .loading import configure, load


def add_events(
    posts: DataFrame,
    text_column: str = "text",
    events_column: str = "events",
    *,
    model: str | Path | None = None,
    vocabulary: str | Path | None = None,
    min_score: float | None = None,
) -> DataFrame:
    """Each row gets its events, as `adescope extract` lists them.

    They are null where the text is null, or longer than the model takes. The other arguments are
    those of `adescope.load`, and their paths must exist on the driver and on every worker.
    """
    if text_column not in posts.columns:
        raise AdescopeError(f"There is no column {text_column!r}: {', '.join(posts.columns)}")
    if not isinstance(posts.schema[text_column].dataType, StringType):
        raise AdescopeError(f"The column {text_column!r} does not hold strings.")
    if events_column.lower() in map(str.lower, posts.columns):
        raise AdescopeError(f"There is a column {events_column!r} already. Name another.")
    call = uuid4()  # workers outlive it, and the files may have changed by the next
    _pipeline(call, model, vocabulary, min_score)  # a wrong setting fails here, not in the job

    def find_events(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        nlp = _pipeline(call, model, vocabulary, min_score)
        for texts in batches:
            fits = [isinstance(text, str) and len(text) <= nlp.max_length for text in texts]
            records = extract(nlp, (Post("", text) for text in texts[fits]))
            found = iter([record["events"] for record in records])
            yield pd.Series([next(found) if ok else None for ok in fits], dtype=object)

    udf = functions.pandas_udf(find_events, from_arrow_type(EVENTS))  # type: ignore[call-overload]
    # Or the optimiser copies the call into a later filter, and every post is read twice.
    once = udf.asNondeterministic()
    return posts.withColumn(events_column, once(posts[f"`{text_column.replace('`', '``')}`"]))


@lru_cache(maxsize=1)
def _pipeline(
    call: UUID, model: str | Path | None, vocabulary: str | Path | None, min_score: float | None
) -> Language:
    """Loaded once in each worker, which has one core."""
    nlp = load(model, vocabulary=vocabulary, min_score=min_score)
    if "onnx_encoder" in nlp.pipe_factories.values():
        configure(nlp, "onnx_encoder", threads=1)
    return nlp
