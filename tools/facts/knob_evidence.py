"""What one release's code, scripts, table and manual say about each knob."""

import re
from dataclasses import dataclass, field

from code_scan import Lookup
from curated import Statement
from param_table import Entry
from readers import ANY, readers_of
from release_scan import Findings
from repository import OLDEST_COVERED

MACRO_REFERENCE = re.compile(r"\$[A-Za-z]*\(([A-Za-z]\w+)[):,]|\bdefined ([A-Za-z]\w+)")
ASSIGNMENT = re.compile(r"^\s*(\w+)\s*@?=", re.MULTILINE)


@dataclass
class Evidence:
    name: str
    lookups: set[tuple[Lookup, str]] = field(default_factory=set)  # Each with a subsystem that makes it.
    is_read: bool = False
    is_referenced: bool = False  # By a default or a template.
    is_documented: bool = False
    entry: Entry | None = None
    curated: dict[str, str] = field(default_factory=dict)


class ReleaseKnobs(dict[str, Evidence]):
    """Evidence by lower-case name."""

    def of(self, name: str) -> Evidence:
        return self.get(name.lower()) or self.setdefault(name.lower(), Evidence(name))


class KnobGatherer:
    def __init__(self, curated: list[Statement]) -> None:
        self._curated = [s for s in curated if "choices" not in s.fields and s.fields.get("status") != "ignored"]
        self._claimed = {s.fields["when"].lower() for s in curated if re.search(r"[*#]", s.fields.get("when", ""))}
        self._ignored = {s.name.lower() for s in curated if s.fields.get("status") == "ignored"}
        self._looked_up: set[str] = set()  # In any release so far.

    def gather(self, findings: Findings) -> ReleaseKnobs:
        """Takes the releases in order."""
        knobs = ReleaseKnobs()
        add_table(knobs, findings.table)
        for name in sorted(findings.manual_knobs):
            if re.fullmatch(r"[A-Za-z]\w*_\w+", name):
                knobs.of(name).is_documented = True
        lookups = lookups_by_name(findings)
        for built, uses in lookups.items():
            pattern = default_pattern(built)
            if not pattern or built.lower() in self._claimed or built.lower() in self._ignored:
                continue
            # The oldest code builds even today's closed families, such as ALLOW_<level>, from free names.
            if pattern == built or findings.release.version >= OLDEST_COVERED:
                knobs.of(pattern).lookups |= uses
                knobs.of(pattern).is_read = True
                self._looked_up.add(pattern.lower())
        for name in findings.scripts:
            knobs.of(name).is_read = True
            knobs.of(name).lookups.add((Lookup(name, "presence", "", "", ""), "TOOL"))
        literals = set().union(*(scan.literals for scan in findings.code.values()))
        # A known name that the code spells out reaches a look-up by some way that we cannot follow.
        # A single word, such as VANILLA, may be there by chance, and needs more evidence.
        for literal in sorted(filter(str.isupper, literals)):
            is_listed, was_looked_up = literal.lower() in knobs, literal.lower() in self._looked_up
            if (is_listed or was_looked_up) if "_" in literal else (is_listed and was_looked_up):
                knobs.of(literal).is_read = True
        for statement in self._curated:
            if statement.holds_in(findings.release.version):
                apply_statement(knobs, statement, lookups, literals)
        return ReleaseKnobs({key: knob for key, knob in knobs.items() if key not in self._ignored})


def add_table(knobs: ReleaseKnobs, table: list[Entry]) -> None:
    for entry in table:
        if not entry.name.startswith("$"):
            knob = knobs.of(entry.name.rpartition(".")[2])
            if "." not in entry.name or not knob.entry:
                knob.entry = entry
    # A name that templates both set and use is their own business, not a knob.
    text = "\n".join(entry.default for entry in table)
    assigned = {name.lower() for name in ASSIGNMENT.findall(text)}
    for groups in MACRO_REFERENCE.findall(re.sub(r"(?m)^\s*#.*", "", text)):
        name = "".join(groups)
        if name.lower() in knobs or name.lower() not in assigned:
            knobs.of(name).is_referenced = True


def lookups_by_name(findings: Findings) -> dict[str, set[tuple[Lookup, str]]]:
    found: dict[str, set[tuple[Lookup, str]]] = {}
    for path, scan in findings.code.items():
        readers = readers_of(path) if scan.lookups else []
        for lookup in scan.lookups:
            found.setdefault(findings.resolve(lookup.name, path), set()).update((lookup, r) for r in readers)
    return dict(sorted(found.items()))


def default_pattern(built: str) -> str | None:
    """The table's spelling of a name from the code; None if only the curated file can say what it means."""
    if not re.fullmatch(r"[A-Za-z](\w*|\w{3,}([*#]\w+)*[*#]?)", built):
        return None
    return built.replace("*", "<name>").replace("#", "<n>")


def apply_statement(knobs: ReleaseKnobs, statement: Statement,
                    lookups: dict[str, set[tuple[Lookup, str]]], literals: set[str]) -> None:
    when = statement.fields.get("when")
    if when and (when == "always" or when in lookups or when in literals):
        knob = knobs.of(statement.name)
        knob.is_read = True
        if re.search(r"[*#]", when):
            knob.lookups |= lookups[when]
        elif "readers" not in statement.fields:
            knob.lookups.add((Lookup(knob.name, "presence", "", "", ""), ANY))
    elif when:
        return
    for knob in statement.select(knobs):
        knob.curated |= statement.fields
        if "*" not in statement.name:
            knob.name = statement.name
