"""Gathers everything that the scanners find in one release."""

import re
from typing import NamedTuple

import param_table
import submit_commands
from code_scan import Scan, scan_code
from repository import Release, Repository
from text_scan import ManualAttribute, scan_manual_attributes, scan_manual_knobs, scan_script

NOT_SHIPPED = re.compile(
    r"(?i)/(\w*tests?|vendor|blahp|safefile|classad)/|/test[^/]*$|_test\w*\.\w+$|stubs")
CODE = re.compile(r"\.(cpp|cxx|h|hpp|c|C)$")
# condor_upgrade_check looks for knobs in order to say that they are gone.
SCRIPT = re.compile(
    r"^(src|bindings)/(?!.*upgrade_check).*(\.(py|pl|pm|sh)|(scripts|tools|examples|credmon\w*)/[\w-]+)$")
KNOB_PAGE = re.compile(r"^docs?/admin-man.*\.(rst|tex)$")
ATTRIBUTE_PAGE = re.compile(
    r"/(?:(machine|job|submitter|scheduler)-classad-attributes\.rst"
    r"|(mach|job|submitter|schedd)ad\.tex)$")
SIDE_OF_PAGE = {"machine": "slot", "mach": "slot", "scheduler": "schedd"}


class Findings(NamedTuple):
    release: Release
    table: list[param_table.Entry]
    code: dict[str, Scan]
    constants: dict[str, str]
    scripts: set[str]
    manual_knobs: set[str]
    manual_attributes: dict[str, list[ManualAttribute]]  # By side.
    submit_words: list[submit_commands.SubmitWords]

    def resolve(self, name: str, path: str) -> str:
        """Fills in the string constants that a name from the file at `path` refers to."""
        if "{" not in name:
            return name
        own = self.code[path].constants
        return re.sub(r"\{(\w+)\}", lambda m: own[m[1]] if m[1] in own else self.constants.get(m[1], "*"), name)


def scan_release(repository: Repository, release: Release) -> Findings:
    files = {p: blob for p, blob in repository.files(release).items() if not NOT_SHIPPED.search(p)}

    def matching(pattern: re.Pattern[str]) -> dict[str, str]:
        return {path: blob for path, blob in files.items() if pattern.search(path)}

    table = repository.scan(matching(re.compile(param_table.PATH + "$")),
                            param_table.scan_param_table)
    code = repository.scan(matching(CODE), scan_code)
    attributes: dict[str, list[ManualAttribute]] = {}
    for path, found in repository.scan(matching(ATTRIBUTE_PAGE), scan_manual_attributes).items():
        page = "".join(ATTRIBUTE_PAGE.findall(path)[0])
        attributes.setdefault(SIDE_OF_PAGE.get(page, page), []).extend(found)
    return Findings(
        release,
        table.get(param_table.PATH, []),
        code,
        {name: value for scan in code.values() for name, value in scan.constants.items()},
        set().union(*repository.scan(matching(SCRIPT), scan_script).values()),
        set().union(*repository.scan(matching(KNOB_PAGE), scan_manual_knobs).values()),
        attributes,
        list(repository.scan(matching(submit_commands.PATH), submit_commands.scan_submit_words).values()),
    )
