#!/usr/bin/env python3
"""Reads random configurations with condor-policy and with HTCondor's condor_config_val, and prints the differences.

condor_config_val runs the commands that a configuration names, so it is given only what is generated here: paths
are literal, and no file holds a '|' or the options that make an include a command.
"""
import argparse
import json
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = "condor_config"
# A value uses only its own name and those before it, because HTCondor hangs on a cycle.
NAMES = ["Aa", "Bb", "Cc", "Dd", "MAX_JOBS_SUBMITTED", "STARTD_ATTRS", "Ee", "WANT_VACATE", "START", "Ff"]
# Set first in every root file, so that most function calls have an argument that works.
PRELUDE = 'Num = 7\nSum = 2 + $(Num) * 1.5\nPath = /srv/pool/job.tar.gz\nList = x, y ,z\nText = "a b"\nYes = true\n'
KNOBS = [*NAMES, "STARTD.Bb", "N_7", "DAEMON_LIST", "PREEMPT", "SYSTEM_PERIODIC_REMOVE", "NUM_SLOTS_TYPE_1",
         "SLOT_TYPE_2"]
WORDS = ["1", "0", "42", "-3", "2.5", "true", "FALSE", "yes", "word", "two words", "a,b", '"q"', "(", ")", "&&", "#",
         "=", ":", "@", "$", "$$", "\t", "/a/b.c", "é", "\\n", "$(DOLLAR)", "$$(Memory)", "$(MINUTE)", "$(Nope)",
         "$(SUBSYSTEM)", "$(LOCALNAME)", "$( Num )", "${Num}", "$(N_$(Num))", "$()", "$ENV(NOPE)", "$ENV(NOPE:x)",
         "$ENV(TZ)", "$NOPE(Num)"]
CALLS = ["$INT(Num)", "$INT(Sum)", "$INT(Yes)", "$INT(3 * 4)", "$INT(Num,%03d)", "$INT(Sum,%x)", "$INT(010)",
         "$REAL(Sum)", "$REAL(Num)", "$REAL(Sum,%.2f)", "$REAL(Num,%g)", "$STRING(Text)", "$STRING(Text,<%5s>)",
         "$STRING(Path)", "$EVAL(Sum)", "$EVAL(Text)", "$EVAL(1 < 2)", "$EVAL({1, 2})", "$CHOICE(1, p, q)",
         "$CHOICE(2, List)", "$CHOICE(Yes, List)", "$RANDOM_CHOICE(k, k)", "$RANDOM_INTEGER(4, 4)", "$DIRNAME(Path)",
         "$BASENAME(Path)", "$BASENAME(Path,.gz)"]
CONDITIONS = ["true", "false", "Yes", "no", "0", "1", "0.0", "-2", "$(Yes)", "$(Nope)", "$(Nope:1)", "$INT(Sum)",
              "defined $(Nope)", "defined $(Num)", "defined use ROLE:Submit", "defined use ROLE:Nope", "defined",
              "version >= 8.9", "version < 24.0.1", "version == 25.7", "version != 25.7.2", "version > 99.0",
              "$(IsStartd)", "$(IsMaster)"]
BAD_CONDITIONS = ["", "Num", "1 == 1", "true && true", "(true)", "version >= 25", "version>=9.0", "true # why", "!!1",
                  "defined Aa Bb", "$(Sum)", "1e3", ".5", "t", "defined(Aa)"]
TEMPLATES = ["ROLE : Execute", "role:submit, CentralManager", "POLICY : Always_Run_Jobs", "POLICY : Desktop",
             "POLICY : Preempt_If(Aa)", "POLICY : Limit_Job_Runtimes(3600)", "FEATURE : PartitionableSlot(2, 50%)",
             "FEATURE : PartitionableSlot", "FEATURE : StaticSlots(2, 1, cpus=1)", "FEATURE : GPUs",
             "POLICY : Preempt_If_Memory_Exceeded", "POLICY : Hold_If_Cpus_Exceeded", "ROLE : Submit ,",
             "POLICY : Preempt_If(Bb),"]
ODD_LINES = ["[heading]", "[two words]", "just words", "Aa", "= 1", "A-B = 1", "&& x", "endif", "else", "elif true",
             "if true", "@end", "Aa @= end", "Aa@=x", "use ROLE : Nope", "use NOPE : Execute", "use ROLE Execute",
             "use ROLE = Execute", "use ROLE :", "use : Execute", "warning : careful", "error : stop", "#opt:strict",
             "#opt:oldcomment", "include : missing", "include ifexist : missing", "include", "\ufeffAa = 1",
             "Aa\u00a0= 1", "N_$(Num) = made", "$(Nope) = 1", ": Aa = 1", "AUTO_USE_ROLE_Submit = $(Yes)"]
SEPARATOR = "<<next>>"


@dataclass
class Case:
    files: dict[str, str]
    subsystem: str | None
    local_name: str | None


@dataclass(frozen=True)
class Outcome:
    kind: str  # "values", "refused" (at a line), or "failed": a look-up exits, crashes or hangs
    detail: tuple[object, ...] = ()


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.files: dict[str, str] = {}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def recased(self, word: str) -> str:
        return self.random.choice([word, word, word, word.upper(), word.lower()])

    def piece(self, usable: list[str], own: str) -> str:
        pick = self.random.choice
        other = self.recased(pick(usable))
        letters = "".join(self.random.sample("pnxdqabwu", self.random.randint(0, 3)))
        makers: list[Callable[[], str]] = [
            lambda: pick(WORDS), lambda: pick(WORDS), lambda: pick(WORDS), lambda: pick(CALLS),
            lambda: f"$({other})", lambda: f"$({other})", lambda: f"$({self.recased(own)})",
            lambda: f"$({pick([other, 'Nope'])}:{self.piece(usable, other)})",
            lambda: f"$({own}:{pick(WORDS)})",
            lambda: f"$F{letters}(Path)",
            lambda: f"$SUBSTR(Path,{self.random.randint(-25, 25)}{pick(['', ',3', ',-2', ',0', ',Num'])})",
            lambda: f"${pick(['STRING', 'EVAL', 'Fnx', 'Fq'])}({other})" if self.chance(0.3) else pick(WORDS),
        ]
        return pick(makers)()

    def value(self, name: str) -> str:
        usable = ["Num", *NAMES[:NAMES.index(name)]]
        joint = self.random.choice([" ", " ", " ", ""])
        return joint.join(self.piece(usable, name) for _ in range(self.random.randint(0, 4)))

    def assignment(self) -> list[str]:
        pick = self.random.choice
        name = pick(NAMES)
        written = pick(["", "", "", "", "", "STARTD.", "schedd.", "LOC.", "STARTD.LOC."]) + self.recased(name)
        if self.chance(0.1):
            body = [pick([self.value(name), "  " + self.value(name), "", "# remark", "@other", "more \\"])
                    for _ in range(self.random.randint(0, 3))]
            return [f"{written} @=end", *body, "last", pick(["@end", "  @end"])]
        lines = [written + pick([" = "] * 8 + ["=", "\t=  ", " : ", " += ", " == ", " word = "]) + self.value(name)]
        while self.chance(0.2):
            lines[-1] += pick([" \\", "\\", " \\  "])
            lines.append(pick([self.value(name), "    " + self.value(name), "", "# remark"]))
        return lines

    def condition(self) -> str:
        if self.chance(0.03):
            return self.random.choice(BAD_CONDITIONS)
        test = f"defined {self.random.choice(NAMES)}" if self.chance(0.3) else self.random.choice(CONDITIONS)
        return self.random.choice(["", "", "", "!", "! "]) + test

    def conditional(self, depth: int) -> list[str]:
        lines = [f"{self.recased('if')} {self.condition()}", *self.statements(depth + 1)]
        while self.chance(0.3):
            lines += [f"elif {self.condition()}", *self.statements(depth + 1)]
        if self.chance(0.5):
            lines += ["else", *self.statements(depth + 1)]
        return [*lines, self.recased("endif")]

    def statement(self, depth: int) -> list[str]:
        roll = self.random.random()
        if roll < 0.12 and depth < 3:
            return self.conditional(depth)
        if 0.12 <= roll < 0.16 and depth < 3:
            return [f"{self.random.choice(['include :', 'INCLUDE:', 'include ifexist :'])} {self.file('part', depth)}"]
        if 0.16 <= roll < 0.21:
            return [f"{self.recased('use')} {self.random.choice(TEMPLATES)}"]
        if 0.21 <= roll < 0.27:
            return [self.random.choice(["", "# remark", "  # remark \\"])]
        if 0.27 <= roll < 0.285:
            return [self.random.choice(ODD_LINES)]
        return self.assignment()

    def statements(self, depth: int) -> list[str]:
        count = self.random.randint(4, 14) if depth == 0 else self.random.randint(0, 3)
        indent = self.random.choice(["", "", "  ", "\t"])
        return [indent + line for _ in range(count) for line in self.statement(depth)]

    def saved(self, lines: list[str]) -> str:
        end = "\r\n" if self.chance(0.1) else "\n"
        return end.join(lines) + ("" if self.chance(0.05) else end)

    def file(self, stem: str, depth: int, suffix: str = "") -> str:
        name = f"{stem}{len(self.files)}{suffix}"
        self.files[name] = ""
        self.files[name] = self.saved(self.statements(depth + 1))
        return name

    def case(self) -> Case:
        head = PRELUDE
        if self.chance(0.2):
            head += "LOCAL_CONFIG_DIR = config.d\n"
            for _ in range(3):
                stem = "config.d/" + self.random.choice(["10-", "9-", "a", "Z", ".", "#"])
                self.file(stem, 0, self.random.choice(["", ".conf", ".bak", "~", ".rpmnew", ".sh"]))
        if self.chance(0.2):
            head += f"LOCAL_CONFIG_FILE = {self.file('local', 0)}, {self.file('local', 0)}\n"
        self.files[ROOT] = head + self.saved(self.statements(0))
        pick = self.random.choice
        subsystem, local_name = pick([None, "STARTD", "STARTD", "SCHEDD", "MASTER"]), pick([None, None, "LOC"])
        if subsystem == "STARTD" and local_name:
            # condor_config_val looks up the name that it found, LOC.X, a second time, and so finds STARTD.LOC.X.
            # No daemon does.
            self.files = {name: text.replace("STARTD.LOC.", "SCHEDD.LOC.") for name, text in self.files.items()}
        return Case(self.files, subsystem, local_name)


def limit_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def run(argv: list[str], folder: Path, seconds: float) -> subprocess.CompletedProcess[bytes]:
    environment = {"TZ": "UTC", "CONDOR_CONFIG": f"./{ROOT}", "_CONDOR_NETWORK_INTERFACE": "127.0.0.1",
                   "_CONDOR_NETWORK_HOSTNAME": "localhost", "_CONDOR_NO_DNS": "true", "_CONDOR_SEPARATOR": SEPARATOR}
    return subprocess.run(argv, cwd=folder, env=environment, capture_output=True, timeout=seconds,
                          stdin=subprocess.DEVNULL, preexec_fn=limit_memory)


def options(case: Case, dashes: str) -> list[str]:
    pairs = [("subsystem", case.subsystem), ("local-name", case.local_name)]
    return [word for option, value in pairs if value for word in (dashes + option, value)]


def ask_htcondor(program: str, case: Case, folder: Path) -> Outcome:
    if any(re.search(r"\||command|output", text, re.IGNORECASE) for text in case.files.values()):
        raise ValueError("the generator wrote something that HTCondor might run")
    knobs = [word for knob in KNOBS for word in (knob, "SEPARATOR")]
    try:
        done = run([program, *options(case, "-"), *knobs], folder, 3)
    except subprocess.TimeoutExpired:
        return Outcome("failed")
    *values, _ = done.stdout.decode(errors="replace").split(SEPARATOR + "\n")
    if len(values) == len(KNOBS):
        return Outcome("values", tuple(value.removesuffix("\n") or None for value in values))
    # The innermost file's message comes first; a file that cannot be opened has one of its own, at line 0.
    errors = re.sub(r".*Line 0, .*can't open file.*", "", done.stderr.decode(errors="replace"))
    place = re.search(r'(?:source Error ".*",|Configuration Error) Line (\d+)', errors)
    return Outcome("refused", (int(place[1]),)) if place else Outcome("failed")


def ask_us(program: str, case: Case, folder: Path) -> Outcome:
    done = run([program, "config", "--format=json", f"--root-config=./{ROOT}", *options(case, "--"), *KNOBS],
               folder, 30)
    if done.returncode not in (0, 1):
        return Outcome("broken", (done.returncode, done.stderr))
    report = json.loads(done.stdout)
    if report["errors"]:
        return Outcome("refused", (report["errors"][0]["reported_line"],))
    if done.returncode == 1:
        return Outcome("failed")
    return Outcome("values", tuple(report["values"][knob]["value"] for knob in KNOBS))


def describe(theirs: Outcome, ours: Outcome) -> list[str]:
    if theirs.kind == ours.kind == "values":
        return [f"{knob}: HTCondor {their!r}, we {our!r}"
                for knob, their, our in zip(KNOBS, theirs.detail, ours.detail) if their != our]
    brief = [outcome.kind if outcome.kind == "values" else f"{outcome.kind} {outcome.detail}"
             for outcome in (theirs, ours)]
    return [] if theirs == ours else [f"HTCondor: {brief[0]}; we: {brief[1]}"]


def write(case: Case, folder: Path) -> None:
    for name, text in case.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=Path(__file__).resolve().parents[1] / "build/condor-policy", type=Path)
    parser.add_argument("--peer", default="condor_config_val", help="HTCondor's program (default: on the PATH)")
    parser.add_argument("--count", default=2000, type=int)
    parser.add_argument("--seed", default=0, type=int, help="that of the first configuration")
    parser.add_argument("--keep", type=Path, help="a folder for the configurations that differ")
    arguments = parser.parse_args()
    peer = shutil.which(arguments.peer)
    if peer is None:
        parser.error(f"there is no {arguments.peer}; install HTCondor, or name it with --peer")

    counts: Counter[str] = Counter()
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        case = Generator(seed).case()
        with tempfile.TemporaryDirectory() as name:
            write(case, Path(name))
            theirs = ask_htcondor(str(Path(peer).absolute()), case, Path(name))
            ours = ask_us(str(arguments.program.resolve()), case, Path(name))
        differences = describe(theirs, ours)
        counts["differ" if differences else theirs.kind] += 1
        if differences:
            print(f"seed {seed}", *options(case, "--"), *(f"\n  {line}" for line in differences), flush=True)
            if arguments.keep:
                write(case, arguments.keep / str(seed))
    print(f"{arguments.count} configurations: {counts['values']} give equal values, both refuse {counts['refused']}, "
          f"both fail to expand {counts['failed']}, and {counts['differ']} differ")
    return 1 if counts["differ"] else 0


if __name__ == "__main__":
    sys.exit(main())
