"""Which releases of condor_submit have each submit command."""

import re
from typing import NamedTuple

from code_scan import COMMENT
from repository import Release
from tables import Table

PATH = re.compile(r"^src/(condor_utils/submit_utils|condor_submit\.V6/submit)\.(cpp|h|C)$")
COMMAND = re.compile(r'define[ \t]+SUBMIT_(?:KEY|CMD)_\w+[ \t]+"([a-z]\w*[a-z\d])"')
WORD = re.compile(r'"(\w+)"')
# request_<anything> asks for a custom resource, whether or not the release knows the name. A single word, such as
# `prio`, may be read as the name of a job attribute, which these files do not spell out.
UNDATED = re.compile(r"request_|[^_]*$")


class SubmitWords(NamedTuple):
    commands: frozenset[str]
    strings: frozenset[str]  # Before 8.5.6 the commands had no list of their own.


def scan_submit_words(text: str) -> SubmitWords:
    code = COMMENT.sub(lambda match: match[1] or " ", text)
    return SubmitWords(frozenset(COMMAND.findall(code)), frozenset(w.lower() for w in WORD.findall(code)))


def command_table(releases: list[Release], oldest: int, found: list[list[SubmitWords]]) -> Table:
    """`found` has what each release's files hold. Release number `oldest` stands for those before it."""
    commands = {name for files in found for words in files for name in words.commands if not UNDATED.match(name)}
    table = Table("name releases", releases)
    for index in range(oldest, len(releases)):
        strings = {string for words in found[index] for string in words.strings}
        table.add(range(0 if index == oldest else index, index + 1),
                  [(name,) for name in sorted(commands) if name.lower() in strings])
    return table
