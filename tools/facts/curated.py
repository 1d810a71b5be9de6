"""Reads the files in curated/, which hold what cannot be extracted."""

import fnmatch
import re
from pathlib import Path
from typing import Mapping, NamedTuple, TypeVar

from repository import FactsError, Version, parse_version

FOLDER = Path(__file__).parent / "curated"
T = TypeVar("T")


class Statement(NamedTuple):
    name: str
    fields: dict[str, str]

    def holds_in(self, version: Version) -> bool:
        first, _, end = self.fields.get("in", "..").partition("..")
        return (not first or parse_version(first) <= version) and (not end or version < parse_version(end))

    def select(self, by_lower_case_name: Mapping[str, T]) -> list[T]:
        """The things that the name, which may have a `*`, stands for."""
        key = self.name.lower()
        keys = fnmatch.filter(by_lower_case_name, key) if "*" in key else [key]
        return [by_lower_case_name[key] for key in keys if key in by_lower_case_name]


def expand_braces(word: str) -> list[str]:
    braces = re.search(r"\{([^{}]*)\}", word)
    if not braces:
        return [word]
    return [name for choice in braces[1].split(",")
            for name in expand_braces(word[:braces.start()] + choice + word[braces.end():])]


def read_curated(file: str, keys: str) -> list[Statement]:
    """Each line has names, in which {a,b} expands as in a shell, and key=value fields for them all."""
    statements = []
    for number, line in enumerate((FOLDER / file).read_text(encoding="utf-8-sig").splitlines(), 1):
        words = [] if line.startswith("#") else line.split()
        fields = dict(word.split("=", 1) for word in words if "=" in word)
        if unknown := fields.keys() - keys.split():
            raise FactsError(f"{FOLDER / file}:{number}: unknown key '{min(unknown)}'; the keys are: {keys}")
        statements += [Statement(name, fields) for word in words if "=" not in word for name in expand_braces(word)]
    return statements


def choices_in(statements: list[Statement]) -> dict[str, list[str]]:
    choices: dict[str, list[str]] = {}
    for statement in statements:
        if "choices" in statement.fields:
            choices.setdefault(statement.name, []).extend(statement.fields["choices"].split(","))
    return choices


def first_releases_in(statements: list[Statement]) -> dict[str, Version]:
    return {s.name.lower(): parse_version(s.fields["since"]) for s in statements if "since" in s.fields}
