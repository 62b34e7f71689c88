import csv
import json
import shutil
from math import log2
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright
from scipy import stats

from adescope.report.signals import disproportionality

MARKUP = "😩 </script><img src=x onerror=\"document.title='hit'\"> zorb: no gas"


def record(text, drugs, concept, status="affirmed"):
    """A post whose last word is the event, with a scope from the word before it if denied."""
    start = text.rindex(" ") + 1
    event = {"text": text[start:], "start": start, "end": len(text), "status": status}
    if status == "negated":
        cue = {"start": start - 3, "end": start - 1}
        event["scope"] = {"start": start - 3, "end": len(text), "cue": cue}
    events = [event | {"drugs": drugs, "concept": concept}]
    return {"id": "1", "text": text, "drugs": [], "events": events}


RECORDS = [
    record("RT @a: zorb 0 gas", ["zorb"], "bloating"),
    *(record(f"zorb {i} gas", ["zorb"], "flatulence") for i in range(5)),
    record("http://t.example  ZORB 0 gas", ["zorb"], "flatulence"),
    record(MARKUP, ["zorb"], "flatulence", "negated"),
    record("zorb rash", ["zorb"], "rash"),
    *(record(f"quil {i} rash", ["quil"], "rash") for i in range(120)),
    record("duo maybe gas", ["quil", "=dovo"], "flatulence", "speculated"),
    record("quil gas", ["quil"], "flatulence"),
    record("pills Zaps", [], None),
    {"id": "2", "text": "nothing", "drugs": [], "events": []},
]


@pytest.fixture
def report(adescope):
    def run(output, records=RECORDS):
        Path("events.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
        assert adescope("report", "events.jsonl", "-o", output)[0] == 0
        return Path(output).resolve()

    return run


def test_the_table_counts_a_report_once(report):
    with report("pairs.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    names = ("drug", "event", "reported", "denied", "speculated", "copies", "signal")
    assert [",".join(row[name] for name in names) for row in rows] == [
        "quil,rash,120,0,0,0,yes",
        "zorb,flatulence,5,1,0,2,yes",
        "quil,flatulence,1,0,1,0,no",
        "zorb,rash,1,0,0,0,no",
        "'=dovo,flatulence,0,0,1,0,",
        "(drug not identified),“zaps”,1,0,0,0,",
    ]
    assert float(rows[1]["prr"]) == pytest.approx((5 / 6) / (1 / 121), abs=1e-3)


def test_what_a_drug_is_taken_for_is_marked_and_stands_last(report):
    records = [record(f"{i} runs", ["loperamide"], "diarrhea") for i in range(3)]
    with report("pairs.csv", [*records, RECORDS[1]]).open(encoding="utf-8-sig") as file:
        rows = [(row["drug"], row["reported"], row["indication"]) for row in csv.DictReader(file)]
    assert rows == [("zorb", "1", "no"), ("loperamide", "3", "yes")]


@given(*[st.integers(1, 10_000)] * 4)
def test_statistics_agree_with_scipy(a, b, c, d):
    ours, table = disproportionality(a, b, c, d), [[a, b], [c, d]]
    prr = stats.contingency.relative_risk(a, a + b, c, c + d)
    ror = stats.contingency.odds_ratio(table, kind="sample")
    assert ours.prr == pytest.approx((prr.relative_risk, *prr.confidence_interval()), rel=1e-5)
    assert ours.ror == pytest.approx((ror.statistic, *ror.confidence_interval()), rel=1e-5)
    test = stats.chi2_contingency(table)
    assert ours.chi_squared == pytest.approx(test.statistic, abs=1e-6)
    posterior = stats.gamma(a + 0.5, scale=1 / (test.expected_freq[0, 0] + 0.5))
    exact = [log2(x) for x in (posterior.mean(), *posterior.interval(0.95))]
    assert ours.ic == pytest.approx(exact, abs=0.1)


def test_empty_cells():
    assert disproportionality(3, 0, 0, 9).ror.value == pytest.approx(3.5 * 9.5 / 0.25)
    assert disproportionality(3, 0, 1, 9).prr.value == 10
    assert disproportionality(3, 2, 0, 0) is None
    assert not disproportionality(2, 0, 0, 900).signal


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"id": "1", "text": "a"}', "line 1: not a result of adescope extract"),
        ("a.csv", "id,event\n", "keep every post"),
        ("a.spacy", "text", "not a whole .spacy file"),
    ],
)
def test_other_files_are_refused(adescope, name, content, message):
    Path(name).write_text(content)
    assert message in adescope("report", name, "-o", "report.html")[0]
    assert not Path("report.html").exists()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    faults = []
    page = browser.new_context(offline=True).new_page()
    page.on("pageerror", faults.append)
    page.on("request", lambda r: r.url.endswith(".html") or faults.append(r.url))
    yield page
    assert not faults


def test_search_and_sorting(report, page):
    page.goto(report("report.html").as_uri())
    drugs, events = (page.locator(f"#pairs td:nth-child({i})") for i in (1, 2))
    expect(page.get_by_text("not evidence")).to_be_visible()
    expect(page.locator("#heat td")).to_have_text(["120", "1", "1", "5"])
    page.get_by_role("searchbox").fill("FLAT")
    expect(drugs).to_have_text(["zorb", "quil", "=dovo"])
    page.get_by_role("button", name="Reported").click(click_count=2)
    expect(drugs).to_have_text(["=dovo", "quil", "zorb"])
    page.get_by_role("searchbox").fill("zorb")
    page.get_by_label("Signals only").check()
    expect(events).to_have_text(["flatulence"])


def test_a_pair_opens_its_posts_and_markup_stays_text(report, page):
    page.goto(report("report.html").as_uri())
    page.get_by_title("zorb: flatulence").click()
    denial = page.locator("#posts li").last
    expect(denial.locator("p")).to_have_text(MARKUP)
    expect(denial.locator(".negated")).to_have_text("gas")
    expect(denial.locator(".cue.negated-scope")).to_have_text("no")
    assert (page.locator("img").count(), page.title()) == (0, "Drugs and events – adescope")
    page.get_by_role("button", name="Close").click()
    page.locator("#pairs tbody tr").first.click()
    expect(page.locator("#posts li")).to_have_count(100)
    page.get_by_role("button", name="Show more posts").click()
    expect(page.locator("#posts li")).to_have_count(120)


def test_an_empty_file_gives_a_report_that_says_so(report, page):
    page.goto(report("report.html", []).as_uri())
    expect(page.get_by_text("No events")).to_be_visible()
