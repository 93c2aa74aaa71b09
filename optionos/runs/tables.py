"""The SQL that the ORM has no words for, or is too slow at: writing entries in bulk, and the search index.

SQLite indexes words with FTS5, and PostgreSQL with GIN. Neither splits or folds them itself.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection

from optionos.runs.words import words

# sqlite3 binds a bytearray at once, but first looks for an adapter for bytes or None, which doubles a row's cost.
Row = tuple[int, str, str, int, bytearray, bytearray, int, int]
_COLUMNS = "id, kind, role, pair, body, payload, start, length"


def _is_sqlite() -> bool:
    return connection.vendor == "sqlite"


def _insert(table: str, columns: str, rows: Iterable[Sequence[Any]]) -> None:
    with connection.cursor() as cursor:
        if _is_sqlite():
            marks = ", ".join("?" for _ in columns.split(","))
            connection.connection.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", rows)
            return
        with cursor.cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


def write_entries(rows: Iterable[Row]) -> None:
    _insert("runs_entry", _COLUMNS, rows)


def write_words(texts: Iterable[tuple[int, str]], owner: int) -> None:
    """The texts are `spaced`. The owner is a word of each entry, and one that no query can hold."""
    if _is_sqlite():
        _insert("runs_words", "rowid, words", ((place, f"§{owner} {text}") for place, text in texts))
    else:
        _insert("runs_words", "rowid, words", ((place, _vector(text, owner)) for place, text in texts))


def _vector(text: str, owner: int) -> str:
    vector = " ".join([f"§{owner}", *words(text)]).encode()
    return vector[:1_000_000].decode(errors="ignore")  # the most that PostgreSQL takes


def set_branch(changes: list[tuple[int, int, int]]) -> None:
    """Each change is a branch, the first place that gets it, and the first that does not."""
    with connection.cursor() as cursor:
        cursor.executemany("UPDATE runs_entry SET branch = %s WHERE id >= %s AND id < %s", changes)


def forget(span: tuple[int, int]) -> None:
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM runs_entry WHERE id BETWEEN %s AND %s", span)
        cursor.execute("DELETE FROM runs_words WHERE rowid BETWEEN %s AND %s", span)


def find(terms: list[str], owner: int, span: tuple[int, int], most: int, *, backwards: bool) -> list[int]:
    """The places of entries in which each term starts a word."""
    if _is_sqlite():
        condition, query = "runs_words MATCH %s", " ".join([f'"§{owner}"', *(f'"{term}"*' for term in terms)])
    else:
        condition, query = "words @@ %s::tsquery", " & ".join([f"§{owner}", *(f"{term}:*" for term in terms)])
    order = "DESC" if backwards else "ASC"
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT rowid FROM runs_words WHERE {condition} AND rowid BETWEEN %s AND %s "
            f"ORDER BY rowid {order} LIMIT %s",
            [query, *span, most],
        )
        return [place for (place,) in cursor.fetchall()]
