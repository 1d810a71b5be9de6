"""The rows of the attribute table."""

import re
from dataclasses import dataclass, field, replace
from typing import Iterator

from curated import Statement
from release_scan import Findings
from repository import Release
from tables import Row

COLUMNS = "name releases sides type unit range values"
SIDES = ("slot", "job", "submitter", "schedd", "negotiator")
WRITES = ("Assign", "InsertAttr", "Insert", "SetAttribute")
TYPE_OF_SUFFIX = {"String": "string", "JobString": "string", "StringNew": "string", "Bool": "boolean",
                  "Integer": "integer", "Int": "integer", "Float": "real", "Real": "real"}


@dataclass
class Attribute:
    name: str
    releases: list[int] = field(default_factory=list)
    documented_on: set[str] = field(default_factory=set)
    written_on: set[str] = field(default_factory=set)
    accessed_as: set[str] = field(default_factory=set)
    stated_type: str = ""
    stated_unit: str = ""
    curated_on: set[str] = field(default_factory=set)
    curated: dict[str, str] = field(default_factory=dict)

    def row(self) -> Row:
        # The startd also fills in job ads and the schedd slot ads, so the manual outranks the code.
        documented = self.documented_on & {"slot", "job"}
        sides = self.documented_on | self.curated_on | (set() if documented else self.written_on)
        if not sides and re.match("Has[A-Z]", self.name):
            sides = {"slot"}  # The starter prints these for the startd to publish.
        unit = self.curated.get("unit") or self.stated_unit
        kind = self.curated.get("type") or ("integer" if unit == "timestamp" else self._type())
        return (self.name, ",".join(side for side in SIDES if side in sides),
                "" if kind == "unknown" else kind, "" if unit == "none" else unit,
                self.curated.get("range", ""), self.curated.get("values", ""))

    def _type(self) -> str:
        types = self.accessed_as | {self.stated_type} - {""}
        if types == {"integer", "real"}:
            return "real"
        return min(types) if len(types) == 1 else ""


def sides_written(path: str, verb: str, name: str) -> set[str]:
    if verb not in WRITES:
        return set()
    if "/condor_startd" in path or "/condor_starter" in path and name.startswith("Has"):
        return {"slot"}
    if re.search(r"/submit_utils|/condor_submit|/condor_shadow|/classad_helpers", path):
        return {"job"}
    return {"job"} if verb == "SetAttribute" and "/condor_schedd" in path else set()


class AttributeHistory:
    """An attribute holds from its first release to its last, with all that any of them says."""

    def __init__(self) -> None:
        self._attributes: dict[str, Attribute] = {}

    def _seen(self, name: str, index: int) -> Attribute:
        attribute = self._attributes.get(name.lower()) or self._attributes.setdefault(name.lower(), Attribute(name))
        if index not in attribute.releases[-1:]:
            attribute.releases.append(index)
            attribute.name = name
            attribute.accessed_as = set()
        return attribute

    def add(self, index: int, findings: Findings) -> None:
        for constant, name in findings.constants.items():
            if constant.startswith("ATTR_") and re.fullmatch(r"[A-Za-z]\w+", name):
                self._seen(name, index)
        for side, documented in findings.manual_attributes.items():
            for stated in (entry for entry in documented if "<" not in entry.name):
                attribute = self._seen(stated.name, index)
                attribute.documented_on.add(side)
                attribute.stated_type, attribute.stated_unit = stated.type, stated.unit
        for path, scan in findings.code.items():
            for written, verb, suffix in sorted(scan.attributes):
                name = findings.resolve(written, path)
                sides = sides_written(path, verb, name)
                if re.fullmatch(r"[A-Za-z]\w+", name) and (sides or name.lower() in self._attributes):
                    attribute = self._seen(name, index)
                    attribute.written_on |= sides
                    attribute.accessed_as |= {TYPE_OF_SUFFIX[suffix]} if suffix in TYPE_OF_SUFFIX else set()

    def rows(self, curated: list[Statement], releases: list[Release]) -> Iterator[tuple[int, Row]]:
        """Each row, once for each release that has it."""
        dated = [s for s in curated if "in" in s.fields]
        for statement in (s for s in curated if "choices" not in s.fields and "in" not in s.fields):
            attribute = self._attributes.setdefault(statement.name.lower(), Attribute(statement.name))
            attribute.name = statement.name
            attribute.curated |= statement.fields
            attribute.curated_on |= set(statement.fields.get("sides", "").split(","))
            attribute.curated_on |= statement.fields.keys() & {"negotiator"}
        for key, attribute in self._attributes.items():
            is_dated = attribute.releases and not attribute.curated_on - {""}
            first, last = (attribute.releases[0], attribute.releases[-1]) if is_dated else (0, len(releases) - 1)
            usual, changes = attribute.row(), [s for s in dated if s.name.lower() == key]
            for index in range(first, last + 1):
                fields = {k: v for s in changes if s.holds_in(releases[index].version) for k, v in s.fields.items()}
                yield index, replace(attribute, curated=attribute.curated | fields).row() if fields else usual
