"""What users saved with a released version must open, whole, in every later one."""

import json

import pytest

import adescope
from adescope.annotations import FORMAT
from adescope.files.events import extract
from adescope.files.records import Post
from adescope.files.results import read_records
from adescope.report.pairs import count_pairs
from adescope.report.reports import read_reports
from helpers import ROOT

RELEASES = [ROOT / f"tests/saved/format-{number}" for number in range(1, FORMAT + 1)]


def saved_records(release):
    return [json.loads(line) for line in (release / "events.jsonl").read_text().splitlines()]


def holds(new, old):
    """Later versions may add keys, and CPUs differ a little in their scores."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == (pytest.approx(old, abs=0.05) if isinstance(old, float) else old)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_saved_pipeline_gives_its_saved_results(release):
    saved = saved_records(release)
    posts = [Post(record["id"], record["text"]) for record in saved]
    assert holds(list(extract(adescope.load(release / "pipeline"), posts)), saved)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
@pytest.mark.parametrize("name", ["events.jsonl", "events.parquet", "events.spacy"])
def test_saved_results_open(release, name):
    assert holds([record for _, record in read_records(release / name)], saved_records(release))
    pairs = {(pair.drug, pair.event) for pair in count_pairs(read_reports(release / name))}
    assert ("sertraline", "insomnia") in pairs


def test_a_pipeline_records_its_format_and_a_later_one_is_refused(rules, tmp_path):
    rules.to_disk(tmp_path)
    meta = json.loads((tmp_path / "meta.json").read_text())
    assert meta["adescope_format"] == FORMAT
    (tmp_path / "meta.json").write_text(json.dumps(meta | {"adescope_format": FORMAT + 1}))
    with pytest.raises(adescope.AdescopeError, match="Upgrade"):
        adescope.load(tmp_path)
