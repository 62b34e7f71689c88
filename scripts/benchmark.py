import os
import random
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from adescope.benchmarks import speed
from adescope.benchmarks.peers import stock_pipeline
from adescope.cli import make_app, run
from adescope.corpora.catalogue import read_split
from adescope.tables import save

CORPORA = {"Tweets": "smm4h2021", "Forum posts": "cadec"}

app = make_app()


def local_spark() -> Any:
    if not find_spec("pyspark"):
        print("Spark is left out: it needs the spark extra.")
        return None
    from pyspark.sql import SparkSession

    os.environ["PYSPARK_PYTHON"] = sys.executable
    local = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false"}
    return SparkSession.builder.master("local[2]").config(map=dict(local)).getOrCreate()


@app.command()
def main(
    converted: Path,
    output: Path,
    count: int = 10_000,
    model: str | None = None,
    python: str = "",
    encoder: str = "google-bert/bert-base-uncased",
    config: Path = Path("configs/adescope.cfg"),
) -> None:
    """Time every interface, on up to COUNT distinct real posts of each kind."""
    by_kind = {}
    for kind, corpus in CORPORA.items():
        texts = list(dict.fromkeys(doc.text for doc in read_split(converted, corpus, "train")))
        by_kind[kind] = random.Random(0).sample(texts, min(count, len(texts)))
    stock, spark = stock_pipeline(encoder), local_spark()
    with tempfile.TemporaryDirectory() as folder:
        bench = speed.Bench(model, str(Path(python or sys.executable).absolute()), Path(folder))
        tables = [bench.interfaces(kind, posts, stock, spark) for kind, posts in by_kind.items()]
        tables.append(bench.footprint(by_kind["Tweets"]))
    epoch = speed.training(config, converted / "posts/dev.spacy")
    save([*tables, speed.rules(by_kind), epoch], output)


if __name__ == "__main__":
    run(app)
