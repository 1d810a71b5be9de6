"""Finds knobs and attributes in HTCondor's manual (LaTeX, later Sphinx) and in its scripts."""

import re
from typing import NamedTuple

MANUAL_KNOB = re.compile(
    r":macro-def:`([^`\[]+)|\\item\s*\[\s*\\Macro\w*\{([^}]+)\}|^``([^`]+)`` *\\? *:index:",
    re.MULTILINE)
MANUAL_ATTRIBUTE = re.compile(
    r"^(?::classad-attribute(?:-def)?:`([\w<>]+)`"
    r"|``([\w<>]+)``:?$|\\item\[\\AdAttr\{([\w<>]+)\}:?\]:?)",
    re.MULTILINE)
SCRIPT_KNOB = re.compile(
    r"""config_val["'}),]*[ \t]+["']?([A-Z][A-Z0-9_]{2,})\b(?![$%{])"""
    r"""|\b(?:param|p)(?:\.get\(|\[|\()\s*["']([A-Z][A-Z0-9_]+)["']\s*[,)\]]"""
    r"""|["']([A-Z][A-Z0-9_]+)["'] (?:not )?in \w+\.param\b""")


class ManualAttribute(NamedTuple):
    name: str
    type: str
    unit: str


def scan_manual_knobs(text: str) -> frozenset[str]:
    names = ("".join(groups).replace("\\", "").strip() for groups in MANUAL_KNOB.findall(text))
    return frozenset(name for name in names if re.fullmatch(r"[\w.<>*]+", name))


def scan_manual_attributes(text: str) -> list[ManualAttribute]:
    heads = list(MANUAL_ATTRIBUTE.finditer(text))
    found = []
    for head, end in zip(heads, [h.start() for h in heads[1:]] + [len(text)]):
        paragraph = " ".join(text[head.end():end].strip().split("\n\n")[0].split())
        name = head[1] or head[2] or head[3]
        found.append(ManualAttribute(name, stated_type(paragraph), stated_unit(paragraph)))
    return found


def stated_type(paragraph: str) -> str:
    match = re.match(r"(?:An? |The )?(boolean|integer|string|float)\b(?! list)", paragraph, re.I)
    return match[1].lower().replace("float", "real") if match else ""


def stated_unit(paragraph: str) -> str:
    if re.search(r"\bper second|/sec", paragraph):
        return ""
    if re.search(r"since (the )?(unix )?epoch|epoch time", paragraph, re.I):
        return "timestamp"
    sentence = paragraph.split(". ")[0]
    units = [unit for unit, words in (
        ("KiB", r"KiB|kbytes|kilobytes"),
        ("MiB", r"MiB|mbytes|megabytes"),
        ("bytes", r"(in|number of) bytes"),
        ("seconds", r"(in|number of) seconds"),
    ) if re.search(rf"\b({words})", sentence, re.I)]
    return units[0] if len(units) == 1 else ""


def scan_script(text: str) -> frozenset[str]:
    # With name="ADSTASH" in the file, f"{name}_LOG" is "ADSTASH_LOG".
    for variable, value in re.findall(r'(\w+)="([A-Z]+)"', text):
        text = text.replace('f"{%s}' % variable, '"' + value)
    return frozenset("".join(groups) for groups in SCRIPT_KNOB.findall(text))
