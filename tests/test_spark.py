"""Real local PySpark, with two workers."""

import shutil
import sys

import pytest
from pyspark.sql import SparkSession

from adescope import AdescopeError
from adescope.files.events import extract
from adescope.files.records import Post
from adescope.spark import add_events
from helpers import CASES

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")


@pytest.fixture(scope="module")
def spark():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        settings = {"spark.ui.enabled": "false", "spark.sql.execution.arrow.maxRecordsPerBatch": 16}
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
            yield session


def test_events_equal_those_of_one_process(spark, nlp):
    posts = [case["text"] for case in CASES] + ["", "😩 zoloft gave me insomnia"]
    rows = list(enumerate([*posts, None, "a" * 1_000_001]))
    frame = spark.createDataFrame(rows, "n int, `my.post` string")
    assert frame.rdd.getNumPartitions() == 2
    found = [row.asDict(recursive=True) for row in add_events(frame, "my.post").collect()]
    expected = [record["events"] for record in extract(nlp, (Post("", post) for post in posts))]
    assert any(expected)
    assert [(row["n"], row["my.post"]) for row in found] == rows
    assert [row["events"] for row in found] == [*expected, None, None]


def test_a_partition_of_nulls_and_a_stricter_score(spark):
    frame = spark.createDataFrame([(None,), ("zoloft gave me insomnia",)], "text string")
    assert [row.found for row in add_events(frame, "text", "found", min_score=1).collect()] == [
        None,
        [],
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"text_column": "body"}, "no column 'body'"),
        ({"text_column": "n"}, "does not hold strings"),
        ({"events_column": "N"}, "already"),
        ({"model": "nowhere"}, "No model at"),
    ],
)
def test_wrong_arguments_fail_before_the_job(spark, settings, message):
    with pytest.raises(AdescopeError, match=message):
        add_events(spark.createDataFrame([], "n int, text string"), **settings)
