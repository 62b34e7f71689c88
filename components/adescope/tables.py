"""A table of results, saved as Markdown to read and as JSON with the figures in full."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Table:
    title: str
    rows: list[dict[str, Any]] = field(default_factory=list)

    def add(self, cells: dict[str, str], figures: dict[str, Any] | None = None) -> None:
        self.rows.append({"cells": cells, "figures": figures})

    def markdown(self) -> str:
        columns = list(dict.fromkeys(name for row in self.rows for name in row["cells"]))
        cells = [[row["cells"].get(name, "") for name in columns] for row in self.rows]
        lines = [f"| {' | '.join(line)} |" for line in (columns, ["---"] * len(columns), *cells)]
        return "\n".join([f"### {self.title}", "", *lines, ""])


def save(tables: list[Table], path: Path) -> None:
    """Write PATH.md and PATH.json, and print the former."""
    text = "\n".join(table.markdown() for table in tables)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".md").write_text(text, "utf-8")
    by_title = {table.title: table.rows for table in tables}
    path.with_suffix(".json").write_text(json.dumps(by_title, indent=2))
    print(text)


def percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.1f}"
