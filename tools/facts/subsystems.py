"""The rows of the subsystem table."""

import re

from curated import Statement
from release_scan import Findings
from tables import Row


def subsystem_rows(findings: Findings, curated: list[Statement]) -> list[Row]:
    names = {name for scan in findings.code.values() for name in scan.subsystems if not re.match("TEST", name)}
    statements = [s for s in curated if s.holds_in(findings.release.version)]
    names |= {s.name for s in statements if "when" in s.fields}
    by_key = {name.lower(): name for name in names}
    others = {name for s in statements if s.fields.get("daemon") == "no" for name in s.select(by_key)}
    return [(name, "" if name in others else "daemon") for name in sorted(names)]
