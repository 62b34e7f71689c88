"""The `adescope` command."""

import os
import sys
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from .display import render
from .errors import AdescopeError
from .extraction import Extraction
from .files.columns import Columns
from .files.events import extract
from .files.lines import STANDARD_STREAM, UTF8
from .files.output import check_outputs, replacing
from .files.posts import FORMATS, Source, format_of
from .files.records import STATUSES, Post
from .files.spreadsheet import TABLE_FORMATS, write_table
from .loading import load
from .report.page import render_page
from .report.pairs import COLUMNS, count_pairs
from .report.reports import read_reports
from .tokenizer import replace_surrogates


def make_app(**settings: Any) -> typer.Typer:
    # Typer's own tracebacks can show local variables, and those hold posts.
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, **settings)


def run(app: typer.Typer) -> None:
    """Run a command. A fault of the input or the file system ends it with one message."""
    try:
        app()
    except (AdescopeError, OSError) as error:
        sys.exit(f"Error: {error}")


app = make_app(help="Find adverse drug events in patients' posts.", no_args_is_help=True)

Model = Annotated[
    str | None,
    typer.Option(metavar="NAME_OR_PATH", help="A pipeline to use in place of the bundled one."),
]
Vocabulary = Annotated[
    Path | None,
    typer.Option(
        "--vocabulary",
        "--meddra",
        help="Name events from this MedDRA folder or CSV file, and give their codes.",
    ),
]
MinScore = Annotated[
    float | None,
    typer.Option(help="Leave out reports that score less. Higher trades recall for precision."),
]


def _name(help: str) -> Any:
    return typer.Option(metavar="NAME", help=help)


@app.command("extract")
def extract_file(
    posts: Annotated[
        Path, typer.Argument(help="CSV, TSV, JSONL, text, Excel or Parquet; - for standard input.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="A .jsonl, .csv, .xlsx, .parquet or .spacy file; - prints JSONL."
        ),
    ] = STANDARD_STREAM,
    text_column: Annotated[str | None, _name("By default text, tweet, body or the like.")] = None,
    id_column: Annotated[str | None, _name("By default id, or else the row's number.")] = None,
    keep: Annotated[list[str] | None, _name("A column to carry to the output. Repeatable.")] = None,
    header: Annotated[bool, typer.Option(help="Without one, columns are named 1, 2, ...")] = True,
    encoding: Annotated[str, _name("The encoding of the posts' file.")] = UTF8,
    format: Annotated[str | None, _name(f"The posts' format: {', '.join(FORMATS)}.")] = None,
    sheet: Annotated[str | None, _name("The Excel sheet, if several hold posts.")] = None,
    bad_rows: Annotated[
        Path | None, typer.Option(help="Set bad rows aside in this JSONL file, and go on.")
    ] = None,
    vocabulary: Vocabulary = None,
    model: Model = None,
    min_score: MinScore = None,
    processes: Annotated[int, typer.Option(min=1, help="Worth setting from four cores.")] = 1,
    gpu: Annotated[int, typer.Option(help="A GPU's number, for a torch pipeline.")] = -1,
) -> None:
    """Find each post's drugs and events. Run again, a stopped run carries on."""
    columns = Columns(text_column, id_column, tuple(dict.fromkeys(keep or ())))
    source = Source(posts, columns, header, encoding, format and format.lower(), sheet)
    started = time.perf_counter()
    try:
        summary = Extraction(
            source, output, bad_rows, model, vocabulary, min_score, gpu, processes
        ).run()
    except BrokenPipeError:  # the reader has had enough, as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    events = ", ".join(f"{summary.statuses[status]:,} {status}" for status in STATUSES.values())
    lines = [
        summary.resumed and f"Carried on after {summary.resumed:,} posts of an earlier run.",
        f"Posts: {summary.posts:,} in {time.perf_counter() - started:.1f} s, "
        f"{summary.reporting:,} with a reported event.",
        f"Events: {events}.",
        bad_rows and f"Bad rows: {summary.bad_rows:,}, set aside in {bad_rows}",
        output != STANDARD_STREAM and f"Wrote {output}",
    ]
    typer.echo("\n".join(str(line) for line in lines if line), err=True)


@app.command("report")
def report_events(
    events: Annotated[Path, typer.Argument(help="Results as .jsonl, .parquet or .spacy.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .html page, or a .csv or .xlsx table.")
    ],
) -> None:
    """Count which events people report for which drug."""
    if (form := format_of(output)) not in ("html", *TABLE_FORMATS):
        raise AdescopeError(f"The output's name must end in .html, .csv or .xlsx: {output}")
    check_outputs([output], [events])
    reports = read_reports(events)
    pairs = count_pairs(reports)
    with replacing(output) as path:
        if form == "html":
            path.write_text(render_page(reports, pairs), "utf-8", newline="\n")
        else:
            write_table(path, form, COLUMNS, (pair.row() for pair in pairs))
    found = f"{len(pairs):,} pairs of a drug and an event" if pairs else "No events"
    typer.echo(f"{found} in {len(reports):,} distinct posts.\nWrote {output}", err=True)


@app.command("try")
def try_post(
    text: Annotated[str, typer.Argument(help="A post, in quotes.")],
    html: Annotated[
        Path | None, typer.Option(help="Also draw the events and scopes in this page.")
    ] = None,
    vocabulary: Vocabulary = None,
    model: Model = None,
    min_score: MinScore = None,
) -> None:
    """Show the drugs and events of one post."""
    nlp = load(model, vocabulary=vocabulary, min_score=min_score)
    [record] = extract(nlp, [Post("1", replace_surrogates(text))])
    for span in record["drugs"] + record["events"]:
        span["drugs"] = " + ".join(span.get("drugs") or ())
        keys = ("ingredient", "concept", "code", "drugs", "cue", "score")
        details = ", ".join(f"{key}: {span[key]}" for key in keys if span.get(key))
        typer.echo(f"{span.get('status', 'drug'):<12}{span['text']}  {details}".rstrip())
    if not record["events"]:
        typer.echo("No events.")
    if html:
        with replacing(html) as path:
            path.write_text(render(nlp(text), page=True), "utf-8")


def main() -> None:
    run(app)
