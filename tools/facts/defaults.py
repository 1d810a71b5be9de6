"""The rows of the tables of defaults and of `use` templates."""

from typing import Iterator

from curated import Statement
from param_table import Entry, template_statements
from tables import Row


def on_one_line(value: str) -> str:
    """A default that is written as a block is an expression, in which a line end is only a space."""
    return " ".join(value.split()) if "\n" in value else value


def default_rows(table: list[Entry], curated: list[Statement]) -> Iterator[Row]:
    macros = {s.name: s.fields["value"] for s in curated if "value" in s.fields}
    for entry in table:
        if not entry.name.startswith("$") and entry.macro != "CONDOR_VERSION":
            yield entry.name, macros.get(entry.macro, on_one_line(entry.default))


def template_rows(table: list[Entry]) -> Iterator[Row]:
    for entry in table:
        if entry.name.startswith("$"):
            category, name = entry.name[1:].split(".", 1)
            yield f"{category.upper()}:{name}", "".join("\n\t" + line for line in template_statements(entry.default))
