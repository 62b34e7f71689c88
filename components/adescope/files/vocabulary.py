"""The terms of a user's MedDRA release, or of a CSV file."""

from collections.abc import Iterator
from pathlib import Path

from ..errors import AdescopeError
from ..pipeline.concepts import Term
from .columns import listed, positions
from .lines import read_lines
from .rows import BadRow
from .table import SEPARATORS, parse_table

_NAME, _CODE, _SYNONYMS = ("name", "term", "concept"), ("code", "id"), ("synonyms", "synonym")


def read_vocabulary(path: Path) -> list[Term]:
    is_table = path.suffix.lower() in (".csv", ".tsv")
    terms = _read_table(path) if is_table else _read_meddra(path)
    if not terms:
        raise AdescopeError(f"{path} holds no terms.")
    return terms


def _read_table(path: Path) -> list[Term]:
    """Rows with the same name and code are one term."""
    if not path.is_file():
        raise AdescopeError(f"There is no file {path}.")
    names, rows = parse_table(read_lines(path), SEPARATORS, lambda n: bool(positions(n, *_NAME)))
    columns = [positions(names, *wanted) for wanted in (_NAME, _CODE, _SYNONYMS)]
    if len(columns[0]) != 1:
        raise AdescopeError(
            f"{path} needs one column 'name', and may have 'code' and 'synonyms'. "
            f"It has {listed(names) or 'none'}."
        )
    terms: dict[tuple[str, str], Term] = {}
    for row in rows:
        if isinstance(row, BadRow):
            raise AdescopeError(f"{path}, line {row.number}: {row.cause}")
        name, code, synonyms = (row.values[found[0]].strip() if found else "" for found in columns)
        if not name:
            raise AdescopeError(f"{path}, line {row.number}: the name is empty.")
        term = terms.setdefault((name, code), Term(name, code or None, []))
        term.synonyms.extend(filter(None, map(str.strip, synonyms.split("|"))))
    return list(terms.values())


def _read_meddra(folder: Path) -> list[Term]:
    """Preferred terms, with their current lowest level terms as synonyms."""
    terms = {code: Term(name, code, []) for code, name, *_ in _asc(folder, "pt.asc", 2)}
    for code, name, preferred, *others in _asc(folder, "llt.asc", 10):
        if others[6] == "Y" and preferred in terms and code != preferred:
            terms[preferred].synonyms.append(name)
    return list(terms.values())


def _asc(folder: Path, name: str, width: int) -> Iterator[list[str]]:
    """From the folder or, as a release unpacks, from its MedAscii folder."""
    found = [p for pattern in ("*", "*/*") for p in folder.glob(pattern) if p.name.lower() == name]
    if not found:
        raise AdescopeError(
            f"{folder / name} is missing. Give the folder of a MedDRA release, "
            "which holds pt.asc and llt.asc, or a .csv file."
        )
    if len(found) > 1:
        raise AdescopeError(f"{folder} holds more than one {name}. Give one release's folder.")
    for number, line in enumerate(read_lines(found[0], "cp1252"), 1):
        if line.strip():
            if len(fields := line.split("$")) < width:
                raise AdescopeError(f"{found[0]}, line {number}: not a row of MedDRA's {name}.")
            yield fields
