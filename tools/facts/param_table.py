"""Reads param_info.in, HTCondor's table of defaults and `use` templates."""

import re
from typing import NamedTuple

PATH = "src/condor_utils/param_info.in"

ITEM = re.compile(
    r"^[ \t]*(?:\[(?P<title>[$\w.]+)\]"
    r"|(?P<key>[\w-]+)[ \t]*(?:= *(?P<line>[^\n]*)"
    r"|: *(?P<tag>[@\w]+) *\n(?P<block>.*?)\n(?P=tag)$))",
    re.MULTILINE | re.DOTALL,
)


class Entry(NamedTuple):
    name: str  # "KNOB", "SUBSYS.KNOB" or "$CATEGORY.Template"
    default: str
    type: str
    range: str
    macro: str  # A C macro which, if the build defines it, replaces the default.


def scan_param_table(text: str) -> list[Entry]:
    sections: dict[str, dict[str, str]] = {}
    section: dict[str, str] = {}
    for item in ITEM.finditer(text.replace("\r\n", "\n")):
        if item["title"]:
            section = sections[item["title"]] = {}  # A repeated title replaces the first.
        else:
            section[item["key"]] = item["block"] if item["tag"] else item["line"]
    return [
        Entry(name, s.get("default", ""), s.get("type", "string").strip().lower(),
              s.get("range", "").strip(), s.get("macro", "").strip())
        for name, s in sections.items()
    ]


def template_statements(body: str) -> list[str]:
    """A template's lines, less its comments, blank lines and indentation."""
    lines = (line.strip() for line in body.split("\n"))
    return [line for line in lines if line and not line.startswith("#")]
