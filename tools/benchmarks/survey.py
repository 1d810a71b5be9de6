"""Every command at its usual size, and at ten times that in one dimension after another."""
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .bench import STORY, Bench, Cost, Row, Words
from .histories import write_evictions
from .sized_pool import COMMON, Size, write_sized_pool

MOST_GROWTH = 12
DIMENSIONS = {"slots": "Slots", "jobs": "Jobs", "users": "Users", "quota_groups": "Groups with quotas",
              "policy_groups": "Groups in `START` and `RANK`", "hosts": "Hosts", "unlike_hosts": "Unlike policies",
              "files": "Files", "knobs": "Knobs", "slips": "Findings with a fix", "transforms": "Transforms"}
OF_ADS = {"slots", "jobs", "users"}
OF_CONFIG = set(DIMENSIONS) - OF_ADS

# A command's words, for the folder of its input.
Question = Callable[[Path], Words]


@dataclass
class Probe:
    name: str
    dimensions: set[str]
    words: Question


def cycle(pool: Path) -> Words:
    return ["--slots", pool / "slots.ads", "--jobs", pool / "jobs.ads", "--userprio", pool / "userprio.ads"]


PROBES = [
    Probe("lint", OF_CONFIG, lambda pool: ["lint", pool / "old"]),
    Probe("lint --diff", {"hosts", "files", "knobs", "slips"},
          lambda pool: ["lint", "--fix=all", "--diff", pool / "old"]),
    Probe("job", OF_CONFIG | {"jobs"}, lambda pool: ["job", "--config", pool / "old", "--jobs", pool / "jobs.sub"]),
    Probe("explain", set(DIMENSIONS), lambda pool: ["explain", "--config", pool / "old", *cycle(pool)]),
    Probe("simulate", set(DIMENSIONS), lambda pool: ["simulate", "--config", pool / "old", *cycle(pool)]),
    Probe("replay", set(DIMENSIONS), lambda pool: ["replay", "--config", pool / "old", "--runs", "1", "--history",
                                                   pool / "history.ads", "--slots", pool / "slots.ads"]),
    Probe("why", set(DIMENSIONS), lambda pool: ["why", "1.0", pool / "jobs.ads", "--config", pool / "old",
                                                *cycle(pool)]),
    Probe("prove", OF_CONFIG, lambda pool: ["prove", "never-evicted", "--job", 'Project =?= "project0"', "--config",
                                            pool / "old"]),
    Probe("diff", set(DIMENSIONS), lambda pool: ["diff", pool / "old", pool / "new", *cycle(pool)]),
    Probe("config", OF_CONFIG, lambda pool: ["config", "--config", pool / "old", "START", "STARTD_ATTRS", "GROUP_NAMES",
                                             "JOB_TRANSFORM_NAMES"]),
    Probe("eval", {"policy_groups", "knobs"}, lambda pool: ["eval", "--trace", "--my", pool / "slot.ad", "Rank"]),
    Probe("init", {"hosts", "files"}, lambda pool: ["init", "--print", pool / "old"]),
]
OF_FOLDER: dict[str, Question] = {
    "lint": lambda folder: ["lint", folder],
    "lint --format sarif": lambda folder: ["lint", "--format", "sarif", folder],
    "init": lambda folder: ["init", "--print", folder],
}
OF_LOGS: dict[str, Question] = {
    "why JOB": lambda logs: ["why", "1.0", logs],
    "why": lambda logs: ["why", logs],
    "why --all": lambda logs: ["why", "--all", logs],
}


def sized_pool(bench: Bench, size: Size) -> Path:
    name = "-".join(map(str, ["sized", *vars(size).values()]))
    return bench.made(name, partial(write_sized_pool, size=size))


def write_desktops(to: Path, count: int) -> None:
    """Hosts that have to be found. Each runs a schedd too, and has its own copy of a slip."""
    (to / "cm.conf").write_text(f"{COMMON}DAEMON_LIST = MASTER, COLLECTOR, NEGOTIATOR\n")
    for number in range(count):
        (to / f"desktop{number}.conf").write_text(f"{COMMON}DAEMON_LIST = MASTER, STARTD, SCHEDD\nPREEEMPT = False\n")


def write_job_logs(to: Path, count: int) -> None:
    text = (STORY / "logs/job.log").read_text()
    for copy in range(count):
        (to / f"job{copy}.log").write_text(
            re.sub(r"\(00([12])\.000", lambda job: f"({2 * copy + int(job[1]):03}.000", text))


def growth(bench: Bench, usual: Words, large: Words) -> tuple[float, Cost]:
    """To keep the survey short, they are run again only after a miss."""
    rounds: list[list[Cost]] = []
    for _ in range(bench.runs):
        rounds.append([bench.once([bench.program, *words]) for words in (usual, large)])
        least, most = (min(costs) for costs in zip(*rounds))
        if most.seconds <= MOST_GROWTH * least.seconds:
            break
    return most.seconds / least.seconds, most


def row(bench: Bench, title: str, count: int, make: Callable[[int], Path], probes: dict[str, Question]) -> Row:
    """It is about the command that grows most, and names any others that miss."""
    usual, large = make(count), make(10 * count)
    (most, cost, first), *others = sorted(
        ((*growth(bench, words(usual), words(large)), name) for name, words in probes.items()), reverse=True)
    missed = "".join(f", `{name}` {times:.1f}" for times, _, name in others if times > MOST_GROWTH)
    rest = [times for times, _, _ in others if times <= MOST_GROWTH]
    return Row(f"{title}, {count:,} to {10 * count:,}", replace(cost, limit=bench.limit(probes[first](large))),
               f"`{first}` {most:.1f} times{missed}" + (f"; {len(rest)} more, up to {rest[0]:.1f}" if rest else ""),
               str(MOST_GROWTH), most <= MOST_GROWTH)


def survey(bench: Bench) -> Iterator[Row]:
    def sized(dimension: str, count: int) -> Path:
        return sized_pool(bench, replace(Size(), **{dimension: count}))

    def written(name: str, write: Callable[[Path, int], None]) -> Callable[[int], Path]:
        return lambda count: bench.made(f"{name}-{count}", lambda to: write(to, count))

    for dimension, title in DIMENSIONS.items():
        yield row(bench, title, getattr(Size(), dimension), partial(sized, dimension),
                  {probe.name: probe.words for probe in PROBES if dimension in probe.dimensions})
    yield row(bench, "Hosts that each run a schedd", 50, written("desktops", write_desktops), OF_FOLDER)
    yield row(bench, "Evictions in the logs", 1_600, written("evictions", write_evictions), OF_LOGS)
    yield row(bench, "Log files", 500, written("job-logs", write_job_logs), OF_LOGS)
