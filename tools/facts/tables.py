"""Folds the facts of many releases into one row per fact, and writes the tables."""

from pathlib import Path
from typing import Iterable

from repository import Release, Version, format_version

Row = tuple[str, ...]

NOTICE = """\
# Written by tools/facts/generate.py; do not edit. docs/knob-facts.md describes the format.
# Facts about HTCondor (https://htcondor.org, Apache License 2.0), by the Center for High
# Throughput Computing at the University of Wisconsin-Madison.
"""


class Table:
    """Rows whose first column is a name; the releases become the second."""

    def __init__(self, columns: str, releases: list[Release]) -> None:
        self._columns = columns
        self._releases = releases
        self._seen: dict[Row, set[int]] = {}
        self._spelling: dict[str, str] = {}

    def add(self, indexes: range, rows: Iterable[Row]) -> None:
        """Records what the releases at `indexes` have. A name keeps the last spelling given."""
        for name, *rest in rows:
            self._spelling[name.lower()] = name
            self._seen.setdefault((name.lower(), *rest), set()).update(indexes)

    def write(self, path: Path, since: dict[str, Version]) -> None:
        """`since` dates, by lower-case name, facts that are older than the oldest table."""
        newest = format_version(self._releases[-1].version)
        lines = [f"{NOTICE}# Newest release: {newest}", "# " + "\t".join(self._columns.split())]
        for (key, *rest), seen in sorted(self._seen.items(), key=lambda r: (r[0][0], min(r[1]), r[0])):
            columns = [self._spelling[key], self._spans(seen, since.get(key)), *rest]
            lines.append("\t".join(columns).rstrip("\t").replace("\t\n", "\n"))
        path.write_text("\n".join(lines) + "\n", encoding="latin-1")

    def _spans(self, seen: set[int], since: Version | None) -> str:
        starts = sorted(i for i in seen if i - 1 not in seen)
        ends = sorted(i + 1 for i in seen if i + 1 not in seen)
        spans = [[self._boundary(a), self._boundary(b)] for a, b in zip(starts, ends)]
        if starts[0] == 0:
            spans[0][0] = format_version(since) if since else ""
        return ",".join("..".join(span) for span in spans)

    def _boundary(self, index: int) -> str:
        if index == len(self._releases):
            return ""
        version = self._releases[index].version
        # A series whose first tag is 24.0.1 still begins at 24.0.0.
        opens_series = index == 0 or self._releases[index - 1].version[:2] != version[:2]
        return format_version((version[0], version[1], 0) if opens_series else version)
