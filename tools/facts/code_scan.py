"""Finds the configuration look-ups and ad attributes in one C or C++ file.

This is pattern matching, not parsing. A name is text in which `*` stands for a part that the code
supplies at run time, `#` for a number, and `{X}` for the string constant X of some other file.
"""

import re
from typing import Iterator, NamedTuple

STRING = r'"(?:\\.|[^"\\\n])*"'
CHARACTER = r"'(?:\\.|[^'\\\n])'"
COMMENT = re.compile(rf"({STRING}|{CHARACTER})|//[^\n]*|/\*.*?\*/", re.DOTALL)
DISABLED = re.compile(r"^#\s*if\s+0\b(?:(?!^#\s*if).)*?^#\s*(?:else|endif)", re.M | re.DOTALL)
PUNCTUATION = re.compile(rf"{STRING}|{CHARACTER}|[()\[\]{{}},;+?:]")

# How each look-up function reads its knob. "?" marks one that survives a bad value.
READS_AS = {
    "param_boolean": "boolean",
    "param_boolean_int": "boolean",
    "param_integer": "integer",
    "param_integer_c": "integer",
    "param_longlong": "integer",
    "param_double": "real",
    "param_boolean_crufty": "boolean?",
    "param_true": "boolean?",
    "param_false": "boolean?",
    "type_param_boolean": "boolean?",
    "type_param_long": "integer?",
    "param_and_insert_attrs": "list",
    "param_and_insert_unique_items": "list",
    "param_with_full_path": "path",
    "param_eval_string": "text",
    "param": "text",
    "param_or_except": "text",
    "param_without_default": "text",
    "type_param": "text",
    "vmgahp_param": "text",
    "param_with_context": "text",
    "configInsert": "expression",
    "param_defined": "presence",
    "param_defined_by_config": "presence",
    "param_unexpanded": "presence",
}
LOOKUP = re.compile(r"(%s)\s*\(" % "|".join(READS_AS))

CONSTANT = re.compile(
    r'(?:define[ \t]+(\w+)[ \t]+\(?|char\b[\s*]*(?:const\s+)?(\w+)\s*(?:\[\s*\])?\s*=\s*)'
    r'"([\w.%]+)"\s*?[);\n]')
WORD_LITERAL = re.compile(r'"([A-Za-z_%][\w.%]+)"')
ATTRIBUTE_USE = re.compile(
    r"(Assign|InsertAttr|Insert|SetAttribute|Lookup|EvaluateAttr|Eval|GetAttribute)(\w*)\s*\("
    r'(?:[^,;()"]*,){0,2}?\s*(?:(ATTR_\w+)|"([A-Z]\w+)")\s*,')
SUBSYSTEM = re.compile(r'(?:set_mySubSystem|DECL_SUBSYSTEM)\s*\(\s*"(\w+)"')

# What is done with a knob's text, VALUE, when it is an expression or a list.
VALUE_USES = {
    "expression": r"(?:ParseClassAdRvalExpr|ParseExpression|validateExpr)\s*\(\s*VALUE\b"
                  r"|AssignExpr\s*\([^,;]*,\s*VALUE\b",
    "list": r"(?:StringList|StringTokenIterator|split|initializeFromString)\s*\w*\s*\(\s*VALUE\b",
}

# How many characters back to look for the making of a name, and on for the use of a value.
REACH_BACK = 5000
REACH_ON = 600


class Lookup(NamedTuple):
    name: str
    reads_as: str
    fallback: str  # The value used when the knob is unset, if that is a literal.
    minimum: str
    maximum: str


class Scan(NamedTuple):
    lookups: frozenset[Lookup]
    constants: dict[str, str]
    literals: frozenset[str]  # Strings that could be a name, wherever they stand.
    attributes: frozenset[tuple[str, str, str]]  # Name, verb, the verb's type suffix.
    subsystems: frozenset[str]


def scan_code(text: str) -> Scan:
    code = DISABLED.sub("", COMMENT.sub(r"\1", text))
    return Scan(
        frozenset(find_lookups(code)),
        {define or variable: value for define, variable, value in CONSTANT.findall(code)},
        frozenset(WORD_LITERAL.findall(code)),
        frozenset((literal or "{%s}" % constant, verb, suffix)
                  for verb, suffix, constant, literal in ATTRIBUTE_USE.findall(code)),
        frozenset(name.upper() for name in SUBSYSTEM.findall(code)),
    )


def split(code: str, start: int, separators: str) -> list[str]:
    """Splits at unbracketed separators, from `start` to the end of the bracket or statement."""
    pieces, depth, end = [], 0, len(code)
    for token in PUNCTUATION.finditer(code, start):
        mark = token[0]
        depth += (mark in "([{") - (mark in ")]}")
        if depth < 0 or mark == ";":
            end = token.start()
            break
        if depth == 0 and mark in separators:
            pieces.append(code[start:token.start()].strip())
            start = token.end()
    return pieces + [code[start:end].strip()]


def find_lookups(code: str) -> Iterator[Lookup]:
    for call in LOOKUP.finditer(code):
        if re.match(r"\w", code[call.start() - 1]):
            continue
        function, arguments = call[1], split(code, call.end(), ",")
        before = code[max(0, call.start() - REACH_BACK):call.start()]
        before = before.rpartition("\n}")[2]  # Stay inside the function.
        reads_as = READS_AS[function]
        if has_ad_argument(function, arguments):
            reads_as = "expression"
        elif function == "param":
            reads_as = use_of_text(arguments, before, code[call.end():call.end() + REACH_ON])
        for name in names_of(name_argument(function, arguments), before):
            if re.search("[A-Za-z]", name):
                prefix = "SLOT_TYPE_#_" if function.startswith("type_param") else ""
                yield Lookup(prefix + name, reads_as, *limits(function, arguments))


def is_long_form(function: str, arguments: list[str]) -> bool:
    """Tells (name, result, has fallback, fallback, checks range, min, max) from (name, fallback, min, max)."""
    return function == "param_longlong" or (
        function == "param_integer" and arguments[2:3] in (["true"], ["false"]))


def has_ad_argument(function: str, arguments: list[str]) -> bool:
    """Whether a number or boolean is evaluated against an ad, and so may refer to attributes."""
    if is_long_form(function, arguments):
        ads = arguments[7:9]
    else:
        ads = {"param_boolean": arguments[3:5], "param_double": arguments[4:6]}.get(function, [])
    return any(ad not in ("NULL", "nullptr", "0") for ad in ads)


def use_of_text(arguments: list[str], before: str, after: str) -> str:
    holder = re.search(r"(\w+)\s*(?:=|\.set\s*\(|\()\s*(?:::)?$", before[-80:])
    variable = arguments[0] if len(arguments) > 1 else holder[1] if holder else ""
    after = re.split(r"\bparam\s*\(|\n\}", after)[0]
    for reads_as, use in VALUE_USES.items():
        if variable and re.search(use.replace("VALUE", re.escape(variable)), after):
            return reads_as
    return "text"


def name_argument(function: str, arguments: list[str]) -> str:
    if function == "configInsert" or function.startswith("type_param"):
        return arguments[min(1, len(arguments) - 1)]
    if function in ("param", "param_eval_string") and len(arguments) > 1:
        # The first argument receives the value; a slot type's form has the slot next.
        return arguments[2 if arguments[1] == "r_attr" and len(arguments) > 2 else 1]
    return arguments[0]


def limits(function: str, arguments: list[str]) -> tuple[str, str, str]:
    """The call's fallback, minimum and maximum, each empty unless it is a literal."""
    given = arguments[1:] + [""] * 6
    if is_long_form(function, arguments):
        given = [given[2] if given[1] == "true" else ""] + (
            given[4:6] if given[3] != "false" else ["", ""])
    elif function.startswith("param_boolean"):
        return given[0].lower() if given[0].lower() in ("true", "false") else "", "", ""
    elif READS_AS[function] not in ("integer", "real"):
        return "", "", ""
    return number(given[0]), number(given[1]), number(given[2])


def number(expression: str) -> str:
    factors = [factor.strip() for factor in expression.strip("()").split("*")]
    if all(re.fullmatch(r"-?(0|[1-9]\d*)", factor) for factor in factors):
        product = 1
        for factor in factors:
            product *= int(factor)
        return str(product)
    return f"{float(expression):g}" if re.fullmatch(r"-?\d*\.\d+", expression) else ""


def names_of(expression: str, before: str) -> list[str]:
    """The names that a string expression may have, given the code that runs before it."""
    expression = re.sub(r"\s*\.\s*(c_str|Value|GetCStr|str|ptr)\(\s*\)$", "", expression.strip())
    if len(branches := split(expression.replace("::", "__"), 0, "?:")) == 3:
        return names_of(branches[1], before) + names_of(branches[2], before)
    if len(terms := split(expression, 0, "+")) > 1:
        return ["".join(part_of(term, before) for term in terms)]
    if inner := re.fullmatch(r"(?:std::string|std__string|MyString|strdup)?\s*\((.*)\)",
                             expression, re.DOTALL):
        return names_of(inner[1], before)
    if re.fullmatch(rf"(\s*({STRING}|[A-Z][A-Z0-9_]+\b))+", expression):
        pieces = re.findall(rf"{STRING}|\w+", expression)
        return ["".join(p[1:-1] if p[0] == '"' else "{%s}" % p for p in pieces)]
    if re.fullmatch(r"\w+", expression):
        return built_names(expression, before) or ["*"]
    return ["#" if "to_string" in expression else "*"]


def part_of(expression: str, before: str) -> str:
    names = names_of(expression, before)
    return names[0] if len(names) == 1 else "*"


def formatted(arguments: list[str], before: str) -> list[str]:
    """The names that a printf format and its arguments give."""
    values = iter(arguments[1:])

    def fill(conversion: re.Match[str]) -> str:
        value = next(values, "")
        return part_of(value, before) if conversion[0][-1] == "s" else "#"

    return [re.sub(r"%[\d.lz]*[sdiu]", fill, form) for form in names_of(arguments[0], "")]


def built_names(variable: str, before: str) -> list[str]:
    """Replays the statements that set `variable` since it was last looked up."""
    if variable not in before:
        return []
    statements = re.finditer(
        rf"\b(?:(?P<function>formatstr_cat|formatstr|sn?printf|strcpy|strcat)\s*\(\s*{variable}\s*,"
        rf"|{variable}\s*(?:\.\s*(?P<method>formatstr_cat|formatstr|sprintf_cat|sprintf|append)\s*\("
        rf"|(?P<operator>\+?=(?!=)|\()))", before)
    names: list[str] = []
    last_end = 0
    for statement in statements:
        verb = statement["function"] or statement["method"] or statement["operator"]
        earlier = before[:statement.start()]
        between = earlier[last_end:]
        arguments = split(before, statement.end(), ",")[verb == "snprintf":] or [""]
        is_format = "format" in verb or "printf" in verb
        new = formatted(arguments, earlier) if is_format else names_of(arguments[0], earlier)
        if verb in ("+=", "append") or verb.endswith("cat"):
            names = [name + new[0] for name in names or ["*"]]
        elif re.search(r"\b(else|case)\b", between) and not LOOKUP.search(between):
            names = names + new
        else:
            names = new
        last_end = statement.end()
    return names
