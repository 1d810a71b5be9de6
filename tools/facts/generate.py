#!/usr/bin/env python3
"""Rewrites engine/facts/data from the release tags of an HTCondor git repository."""

import argparse
import os
import sys
from pathlib import Path

import attributes
import knobs
from curated import choices_in, first_releases_in, read_curated
from defaults import default_rows, template_rows
from knob_evidence import KnobGatherer
from release_scan import Findings, scan_release
from repository import OLDEST_COVERED, FactsError, Release, Repository, format_version, parse_version
from submit_commands import SubmitWords, command_table
from subsystems import subsystem_rows
from tables import Row, Table

DATA = Path(__file__).resolve().parents[2] / "engine" / "facts" / "data"


class Generator:
    def __init__(self, releases: list[Release]) -> None:
        self._releases = releases
        self._oldest = next(i for i, release in enumerate(releases) if release.version >= OLDEST_COVERED)
        self._curated_defaults = read_curated("defaults.txt", "since value")
        self._curated_subsystems = read_curated("subsystems.txt", "when in daemon")
        self._curated_knobs = read_curated("knobs.txt", "when in since type readers status successor choices")
        self._curated_attributes = read_curated("attributes.txt", "in sides negotiator type unit range values choices")
        self._defaults = Table("name releases value", releases)
        self._templates = Table("name releases", releases)
        self._subsystems = Table("name releases kind", releases)
        self._gatherer = KnobGatherer(self._curated_knobs)
        self._matchers: dict[tuple[str, ...], knobs.PatternMatcher] = {}
        self._knobs = knobs.KnobHistory(releases)
        self._attributes = attributes.AttributeHistory()
        self._submit_words: list[list[SubmitWords]] = []

    def add(self, index: int, findings: Findings) -> None:
        """Takes the releases in order."""
        # The oldest table also stands for every release before it.
        covered = range(0 if index == self._oldest else index, index + 1)
        subsystems = subsystem_rows(findings, self._curated_subsystems)
        self._subsystems.add(range(index + 1) if index <= self._oldest else covered, subsystems)
        if index >= self._oldest:
            self._defaults.add(covered, default_rows(findings.table, self._curated_defaults))
            self._templates.add(covered, template_rows(findings.table))
        found = self._gatherer.gather(findings)
        knobs.inherit_from_patterns(found, self._matcher(subsystems))
        self._knobs.add(found)
        self._attributes.add(index, findings)
        self._submit_words.append(findings.submit_words)

    def _matcher(self, subsystems: list[Row]) -> knobs.PatternMatcher:
        names = tuple(row[0] for row in subsystems)
        if names not in self._matchers:
            self._matchers[names] = knobs.PatternMatcher(choices_in(self._curated_knobs) | {"<subsys>": list(names)})
        return self._matchers[names]

    def write(self, folder: Path) -> None:
        attribute_table = Table(attributes.COLUMNS, self._releases)
        for index, row in self._attributes.rows(self._curated_attributes, self._releases):
            attribute_table.add(range(0 if index <= self._oldest else index, index + 1), [row])
        placeholders = Table("name releases choices", self._releases)
        choices = choices_in(self._curated_knobs + self._curated_attributes)
        placeholders.add(range(len(self._releases)), [(name, ",".join(words)) for name, words in choices.items()])

        self._defaults.write(folder / "defaults.tsv", first_releases_in(self._curated_defaults))
        self._knobs.table(self._oldest).write(folder / "knobs.tsv", first_releases_in(self._curated_knobs))
        self._templates.write(folder / "templates.tsv", {})
        self._subsystems.write(folder / "subsystems.tsv", {})
        attribute_table.write(folder / "attributes.tsv", {})
        placeholders.write(folder / "placeholders.tsv", {})
        command_table(self._releases, self._oldest, self._submit_words).write(folder / "submit_commands.tsv", {})


def main() -> int:
    cache_home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a clone of HTCondor, with its tags")
    parser.add_argument("--newest", metavar="X.Y.Z", help="the last release to read (default: the highest tag)")
    parser.add_argument("--cache", type=Path, default=cache_home / "condor-policy" / "facts",
                        help="where to keep what has been read (default: %(default)s)")
    parser.add_argument("--output", type=Path, default=DATA, help="where to write (default: engine/facts/data)")
    arguments = parser.parse_args()
    try:
        repository = Repository(arguments.repository, arguments.cache)
        releases = repository.releases(parse_version(arguments.newest) if arguments.newest else None)
        generator = Generator(releases)
        try:
            for index, release in enumerate(releases):
                generator.add(index, scan_release(repository, release))
        finally:
            repository.save_caches()
        generator.write(arguments.output)
    except (FactsError, OSError) as error:
        print(f"generate.py: error: {error}", file=sys.stderr)
        return 2
    print(f"Wrote the facts of {len(releases)} releases, up to {format_version(releases[-1].version)}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
