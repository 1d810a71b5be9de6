"""Logs and histories."""
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from .bench import MIB, ROOT, STORY, Bench, Cost, Row, Words


def write_logs(to: Path) -> None:
    """The recorded story, after a gibibyte of the same doings by other jobs on other slots."""
    logs = sorted((STORY / "logs").iterdir())
    copies = 1024 * MIB // sum(log.stat().st_size for log in logs) + 1
    for log in logs:
        text = log.read_text()
        with (to / log.name).open("w") as out:
            for copy in range(copies):
                noise = text.replace("slot1", f"slot{2 + copy % 60}")
                for cluster in (1, 2):
                    other = 100 + 2 * copy + cluster
                    for form in ("({:03}.000", " {:05}.00000", " {}.0", "({}.0"):
                        noise = noise.replace(form.format(cluster), form.format(other))
                out.write(noise)
            out.write(text)


def logs(bench: Bench) -> Iterator[Row]:
    folder = bench.made("logs", write_logs)
    ours, grep = bench.in_turn([bench.program, "why", "1.0", folder], ["grep", "-c", "evicted", *folder.iterdir()])
    ratio = ours.seconds / grep.seconds
    yield Row("`why`, 1 GiB of logs", ours, f"{ratio:.1f} times `grep -c` ({grep.seconds:.3f} s)", "5; 200 MiB",
              ratio <= 5 and ours.mebibytes < 200)


def write_evictions(to: Path, count: int) -> None:
    """The recorded story again and again, on five pairs of machines, each copy a minute after the last on its pair."""
    def later(stamp: re.Match[str], minutes: int) -> str:
        moment = datetime.fromisoformat(f"2026-03-01 {stamp[2]}") + timedelta(minutes=minutes)
        return f"{moment:%m/%d}{stamp[1]} {moment:%H:%M:%S}"

    for name in ("EventLog", "MatchLog", "StartLog.node1", "StartLog.node2"):
        # Without its banner, the startd is not started afresh for each copy.
        text = re.sub(r"(?m)^.*\*\*.*\n", "", (STORY / "logs" / name).read_text())
        copies: dict[str, list[str]] = {}
        for copy in range(count):
            story = re.sub(r"\d\d/\d\d(/\d\d|) (\d\d:\d\d:\d\d)", lambda stamp: later(stamp, copy // 5), text)
            story = re.sub(r"(?<=[ (])0*([12])(?=\.0+\b)", lambda job: f"{2 * copy + int(job[1]):03}", story)
            story = story.replace("node1.", f"node1-{copy % 5}.").replace("node2.", f"node2-{copy % 5}.")
            copies.setdefault(f"{name}-{copy % 5}" if "node" in name else name, []).append(story)
        for file, stories in copies.items():
            (to / file).write_text("".join(stories))


def evictions(bench: Bench) -> Iterator[Row]:
    few, many = (bench.made(f"evictions-{count}", partial(write_evictions, count=count)) for count in (3_200, 32_000))
    small, large = bench.in_turn([bench.program, "why", "--all", few], [bench.program, "why", "--all", many])
    slower = large.seconds / small.seconds
    yield Row("`why --all`, 32,000 evictions on 10 machines", large, f"{slower:.1f} times the time of 3,200", "12",
              slower <= 12)


def replay(bench: Bench) -> Iterator[Row]:
    """One run of each, since the larger takes minutes."""
    def week(jobs: int, *more: str) -> Cost:
        folder = bench.generated(f"week-{jobs}", ROOT / "tools/make-week", jobs)
        words: Words = [bench.program, "replay", "--history", folder / "history.ads", "--config", folder / "hosts",
                        "--machine", "node:cpus=40,memory=160G,count=250", "--runs", "1", *more]
        return bench.beside_limit(words, bench.once(words))

    small, large = week(100_000), week(1_000_000)
    slower = large.seconds / small.seconds
    yield Row("`replay`, a week of 1,000,000 jobs from 400 users on 10,000 cores", large,
              f"{slower:.1f} times the time of 100,000 jobs", "300 s; 4 GiB; 12",
              large.seconds <= 300 and large.mebibytes <= 4096 and slower <= 12)
    both = week(100_000, "--set", "MAXJOBRETIREMENTTIME=0", "--set",
                "PREEMPTION_REQUIREMENTS=RemoteUserPrio > SubmitterUserPrio * 1.2 && time() - JobStart > 3600")
    yield Row("`replay`, 100,000 of those jobs, beside a proposal of priority preemption", both,
              f"{both.seconds / small.seconds:.1f} times the time without the proposal", "none", True)
