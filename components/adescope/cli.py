"""The `adescope` command."""

import json
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from tqdm import tqdm

from .display import render
from .errors import AdescopeError
from .files.events import STATUSES, extract
from .files.jsonl import SUFFIXES
from .files.output import replacing
from .files.posts import Columns, Post, read_posts
from .loading import load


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


@app.command("extract")
def extract_file(
    posts: Annotated[Path, typer.Argument(help="A .csv, .tsv or .jsonl file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .jsonl file to write.")],
    text_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default text, tweet, body or the like.")
    ] = None,
    id_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default id, or else the row's number.")
    ] = None,
    header: Annotated[bool, typer.Option(help="Without one, columns are named 1, 2, ...")] = True,
    encoding: Annotated[str, typer.Option(help="The encoding of the posts' file.")] = "utf-8-sig",
    model: Model = None,
) -> None:
    """Write each post's drugs and events, a line of JSON per post."""
    if output.suffix.lower() not in SUFFIXES:
        raise AdescopeError(f"The output is JSONL, so its name must end in .jsonl: {output}")
    if output.exists() and posts.exists() and output.samefile(posts):
        raise AdescopeError(f"The output would replace the input, {posts}. Name another file.")
    read = partial(read_posts, posts, Columns(text_column, id_column), header, encoding)
    total = sum(1 for _ in read())  # so a bad line stops the run before the work, not after
    nlp = load(model)
    started, reporting, statuses = time.perf_counter(), 0, Counter[str]()
    with replacing(output) as file:
        for record in tqdm(extract(nlp, read()), total=total, unit=" posts", disable=None):
            file.write(json.dumps(record) + "\n")
            found = [event["status"] for event in record["events"]]
            statuses.update(found)
            reporting += "affirmed" in found
    events = ", ".join(f"{statuses[status]:,} {status}" for status in STATUSES.values())
    typer.echo(
        f"Posts: {total:,} in {time.perf_counter() - started:.1f} s, "
        f"{reporting:,} with a reported event.\nEvents: {events}.\nWrote {output}",
        err=True,
    )


@app.command("try")
def try_post(
    text: Annotated[str, typer.Argument(help="A post, in quotes.")],
    html: Annotated[
        Path | None, typer.Option(help="Also draw the events and scopes in this page.")
    ] = None,
    model: Model = None,
) -> None:
    """Show the drugs and events of one post."""
    nlp = load(model)
    [record] = extract(nlp, [Post("1", text)])
    for drug in record["drugs"]:
        typer.echo(f"{'drug':<12}{drug['text']}")
    for event in record["events"]:
        details = [f"{key}: {event[key]}" for key in ("score", "cue") if event[key] is not None]
        typer.echo(f"{event['status']:<12}{event['text']}  {', '.join(details)}".rstrip())
    if not record["events"]:
        typer.echo("No events.")
    if html:
        with replacing(html) as file:
            file.write(render(nlp(text), page=True))


def main() -> None:
    run(app)
