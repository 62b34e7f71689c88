import json
from pathlib import Path

import pytest
import spacy
from thinc.compat import has_gpu

from helpers import ROOT


def records(path="events.jsonl"):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def save_rule_pipeline(*names):
    nlp = spacy.blank("en")
    for name in names:
        nlp.add_pipe(name)
    if "entity_ruler" in names:
        nlp.get_pipe("entity_ruler").add_patterns([{"label": "ADE", "pattern": "nausea"}])
    nlp.to_disk("model")


def test_extract(adescope):
    code, output = adescope("extract", "posts.csv", "-o", "events.jsonl")
    sure = pytest.approx(0.9, abs=0.1)
    assert records() == [
        {
            "id": "17",
            "text": "zoloft gave me insomnia but no nausea",
            "drugs": [{"text": "zoloft", "start": 0, "end": 6, "ingredient": "sertraline"}],
            "events": [
                {"text": "insomnia", "start": 15, "end": 23}
                | {"status": "affirmed", "score": sure, "cue": None, "scope": None}
                | {"drugs": ["sertraline"], "concept": "insomnia", "code": None},
                {"text": "nausea", "start": 31, "end": 37}
                | {"status": "negated", "score": sure, "cue": "no"}
                | {"scope": {"start": 28, "end": 37, "cue": {"start": 28, "end": 30}}}
                | {"drugs": ["sertraline"], "concept": "nausea", "code": None},
            ],
        },
        {"id": "18", "text": "", "drugs": [], "events": []},
    ]
    assert (code, output.out) == (0, "")
    assert "Posts: 2 " in output.err
    assert "1 affirmed, 1 negated, 0 speculated" in output.err


def test_the_example_file(adescope):
    assert adescope("extract", ROOT / "examples/posts.csv", "-o", "events.jsonl")[0] == 0
    statuses = {event["status"] for record in records() for event in record["events"]}
    assert statuses == {"affirmed", "negated", "speculated"}


def test_bad_rows_are_set_aside(adescope):
    Path("in.jsonl").write_text('{"text": "a"}\n{oops\n{"delete": 1}\n{"text": "b"}\n')
    _, output = adescope("extract", "in.jsonl", "--bad-rows", "bad.jsonl")
    assert [json.loads(line)["id"] for line in output.out.splitlines()] == ["1", "4"]
    bad = [(row["number"], row["content"]) for row in records("bad.jsonl")]
    assert bad == [(2, "{oops\n"), (3, {"delete": 1})]
    assert "Bad rows: 2" in output.err


def test_another_model(adescope):
    save_rule_pipeline("entity_ruler", "negation_scope", "ade_filter")
    adescope("extract", "posts.csv", "-o", "events.jsonl", "--model", "model")
    assert [(e["status"], e["score"]) for e in records()[0]["events"]] == [("negated", None)]


@pytest.mark.parametrize(
    ("args", "model", "message"),
    [
        ("gone.csv", [], "There is no file gone.csv"),
        ("posts.csv --text-column words", [], "no column 'words' among 'id', 'text'"),
        ("posts.csv --id-column key", [], "no column 'key'"),
        ("posts.csv --encoding klingon", [], "no text encoding named 'klingon'"),
        ("bad.jsonl", [], "bad.jsonl, line 2"),
        ("events.jsonl", [], "would replace the input"),
        ("posts.csv -o events.doc", [], "must end in .jsonl"),
        ("posts.csv --bad-rows posts.csv", [], "would replace the input"),
        ("posts.csv --keep author", [], "no column 'author' to keep"),
        ("posts.csv --keep text", [], "Cannot keep 'text'"),
        ("posts.csv --meddra gone", [], "pt.asc is missing"),
        ("posts.csv -o gone/events.jsonl", [], "no folder gone"),
        ("posts.csv --model gone", [], "No model at 'gone'"),
        ("posts.csv --model numpy", [], "No model at 'numpy'"),
        ("posts.csv --model model", ["sentencizer"], "no component that finds ADE"),
        (
            "posts.csv --model model",
            ["entity_ruler", "ade_filter", "negation_scope"],
            "Put it after",
        ),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(adescope, args, model, message):
    save_rule_pipeline(*model)
    Path("bad.jsonl").write_text('{"text": "fine"}\n{oops\n')
    Path("events.jsonl").write_text("earlier results")
    files = sorted(Path().iterdir())
    error, _ = adescope("extract", "-o", "events.jsonl", *args.split())
    assert message in error
    assert "\n" not in error
    assert Path("events.jsonl").read_text() == "earlier results"
    assert sorted(Path().iterdir()) == files


def test_a_private_output_stays_private(adescope):
    Path("events.jsonl").touch(mode=0o600)
    adescope("extract", "posts.csv", "-o", "events.jsonl")
    assert (len(records()), Path("events.jsonl").stat().st_mode & 0o777) == (2, 0o600)


def test_try(adescope):
    _, output = adescope("try", "zoloft gave me insomnia but no nausea", "--html", "post.html")
    assert [line.split()[:2] for line in output.out.splitlines()] == [
        ["drug", "zoloft"],
        ["affirmed", "insomnia"],
        ["negated", "nausea"],
    ]
    assert "NEGATED" in Path("post.html").read_text("utf-8")


def test_min_score_leaves_out_reports_and_keeps_denials(adescope):
    adescope("extract", "posts.csv", "-o", "events.jsonl", "--min-score", 1)
    assert [event["status"] for event in records()[0]["events"]] == ["negated"]
    assert "affirmed" not in adescope("try", "zoloft gave me insomnia", "--min-score", 1)[1].out
    assert "between 0 and 1" in adescope("try", "a post", "--min-score", 70)[0]
    save_rule_pipeline("entity_ruler")
    assert "no ade_filter" in adescope("try", "a post", "--model", "model", "--min-score", 0.5)[0]


@pytest.mark.skipif(has_gpu, reason="this machine has a GPU")
def test_a_missing_gpu_gets_a_message(adescope):
    assert "No GPU is usable" in adescope("extract", "posts.csv", "--gpu", 0)[0]
