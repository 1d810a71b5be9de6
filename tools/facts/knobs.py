"""The rows of the knob table."""

import re

from code_scan import Lookup
from knob_evidence import Evidence, ReleaseKnobs
from readers import ANY
from repository import RECORDED, Release
from tables import Row, Table

COLUMNS = "name releases status type range fallback readers successor"
PLACEHOLDER = re.compile(r"<\w+>")


class PatternMatcher:
    """Finds the patterns that cover a plain name, as the compiled look-up would."""

    def __init__(self, choices: dict[str, list[str]]) -> None:
        self._closed = {name: "(?:%s)" % "|".join(words) for name, words in choices.items()}
        self._closed |= {"<n>": r"\d+", "<attr>": "(?!)"}
        self._covers: dict[str, list[str]] = {}
        self._patterns: dict[str, re.Pattern[str]] = {}

    def is_closed(self, pattern: str) -> bool:
        return all(name in self._closed for name in PLACEHOLDER.findall(pattern))

    def covering(self, name: str, knobs: ReleaseKnobs) -> list[Evidence]:
        """The most specific comes first."""
        if name not in self._covers:
            self._covers[name] = [key for key, regex in self._patterns.items() if regex.fullmatch(name)]
        found = [knobs[key] for key in self._covers[name] if key in knobs]
        return sorted(found, key=lambda knob: -len(PLACEHOLDER.sub("", knob.name)))

    def learn(self, knobs: ReleaseKnobs) -> None:
        for key in knobs:
            if "<" in key and key not in self._patterns:
                regex = self._patterns[key] = re.compile(
                    PLACEHOLDER.sub(lambda m: self._closed.get(m[0], ".+"), key), re.IGNORECASE)
                for name, covers in self._covers.items():
                    covers += [key] if regex.fullmatch(name) else []


def inherit_from_patterns(knobs: ReleaseKnobs, matcher: PatternMatcher) -> None:
    """STARTD_LOG is also read as <subsys>_LOG, and GROUP_QUOTA_ROUND_ROBIN_RATE is no group's quota."""
    matcher.learn(knobs)
    for key, knob in knobs.items():
        for pattern in matcher.covering(key, knobs) if "<" not in key else []:
            is_chance = key.endswith("_limit") or pattern.curated.get("status") == "add-on"
            if matcher.is_closed(pattern.name) or not (knob.is_read or is_chance):
                if not knob.is_read or "type" in pattern.curated and pattern.name != "<subsys>":
                    inherited = {k: v for k, v in pattern.curated.items() if k in ("type", "readers", "status")}
                    knob.curated = inherited | knob.curated
                knob.lookups |= pattern.lookups
                knob.is_read = True
                break


class KnobHistory:
    """Judges each release's knobs in the light of the others."""

    def __init__(self, releases: list[Release]) -> None:
        self._releases = releases
        self._rows: list[dict[str, Row]] = []  # For each release, by lower-case name.
        self._once_read: set[str] = set()

    def add(self, knobs: ReleaseKnobs) -> None:
        """Takes the releases in order."""
        release = self._releases[len(self._rows)]
        trusts_manual = release.version in (RECORDED, self._releases[-1].version)
        statuses = {key: self._status(key, knob, trusts_manual) for key, knob in knobs.items()}
        self._rows.append({key: knob_row(knobs[key], status) for key, status in statuses.items()
                           if status != "removed"})

    def _status(self, key: str, knob: Evidence, trusts_manual: bool) -> str:
        if knob.is_read:
            self._once_read.add(key)
            return knob.curated.get("status", "")
        if key in self._once_read:
            # The table and the manual keep a knob long after the code has dropped it.
            return knob.curated.get("status", "") if knob.is_referenced else "removed"
        has_value = knob.entry is not None and knob.entry.default != ""
        is_only_documented = trusts_manual and knob.is_documented and not (has_value or knob.is_referenced)
        return "never-read" if is_only_documented else "macro"

    def table(self, oldest: int) -> Table:
        """The release at `oldest`, the first that is fully covered, also stands for those before it."""
        for index in reversed(range(oldest)):
            own = self._rows[index]
            own |= {key: row for key, row in self._rows[index + 1].items() if row[1] != "deprecated" or key not in own}
        newest = self._rows[-1]
        never_read = {key: row for rows in self._rows for key, row in rows.items()
                      if row[1] == "never-read" and newest.get(key, row)[1] == "never-read"}
        # A knob that was backported after the newest release came out has not been removed from it.
        dated = list(zip(self._releases, self._rows))
        earlier = {key for release, rows in dated if release.date <= self._releases[-1].date for key in rows}
        newest |= {key: row for rows in self._rows for key, row in rows.items() if key not in earlier}
        table = Table(COLUMNS, self._releases)
        for index, rows in enumerate(self._rows):
            table.add(range(index, index + 1), (rows | never_read).values())
        return table


def knob_row(knob: Evidence, status: str) -> Row:
    # What stops a daemon is how the daemon reads it, whatever a tool does.
    lookups = {lookup for lookup, reader in knob.lookups if reader != "TOOL"} or {use[0] for use in knob.lookups}
    lookups = {lookup for lookup in lookups if lookup.reads_as != "presence"}
    kind = knob.curated.get("type") or type_of(knob, lookups)
    fallbacks = {lookup.fallback for lookup in lookups}
    has_default = knob.entry is not None and knob.entry.default != ""
    readers = {reader for _, reader in knob.lookups}
    return (
        knob.name,
        status,
        kind,
        range_of(knob, kind, lookups),
        fallbacks.pop() if len(fallbacks) == 1 and not has_default else "",
        knob.curated.get("readers", "" if ANY in readers else ",".join(sorted(readers))),
        knob.curated.get("successor", ""),
    )


def type_of(knob: Evidence, lookups: set[Lookup]) -> str:
    ways = {lookup.reads_as for lookup in lookups}
    listed = knob.entry.type if knob.entry else ""
    if ways <= {"text"}:
        return listed if listed == "path" or (ways and listed == "string") else ""
    if ways - {"text"} in ({"expression"}, {"list"}, {"path"}):
        return min(ways - {"text"})
    if ways == {"integer", "real"}:
        return "real"
    # A strict reader stops its daemon even if another is lenient. Text may take words such as "auto".
    return min(ways) if len({way.rstrip("?") for way in ways}) == 1 else ""


def range_of(knob: Evidence, kind: str, lookups: set[Lookup]) -> str:
    if kind not in ("integer", "real") or not lookups:
        return ""
    if kind == "integer" and knob.entry and knob.entry.default and knob.entry.type in ("int", "long"):
        # For an integer with a default, the table's range replaces the caller's, even when it gives none.
        low, _, high = knob.entry.range.partition(",")
        bounds = [low.strip(), high.strip()] if re.fullmatch(r"[-\d, ]+", knob.entry.range) else ["", ""]
    else:
        lows, highs = [lookup.minimum for lookup in lookups], [lookup.maximum for lookup in lookups]
        bounds = [min(lows, key=float) if all(lows) else "", max(highs, key=float) if all(highs) else ""]
    return "..".join(bounds) if any(bounds) else ""
