"""A pool of like machines."""
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .bench import Bench, Row, Words


def like_pool(bench: Bench, slots: int) -> Path:
    return bench.generated(f"pool-{slots}", bench.make_pool, slots)


def negotiate(bench: Bench, command: str, pool: Path, slots: Path | None = None) -> Words:
    return [bench.program, command, "--jobs", pool / ("job.ads" if command == "explain" else "jobs.ads"),
            "--slots", slots or pool / "slots.ads", "--config", pool / "hosts"]


def matchmaking(bench: Bench) -> Iterator[Row]:
    pool = like_pool(bench, 20_000)

    def convert(to: Path) -> None:
        with (to / "slots.json").open("w") as out:
            subprocess.run([bench.peers / "condor_status", "-ads", pool / "slots.ads", "-json"], stdout=out,
                           env=os.environ | {"CONDOR_CONFIG": "ONLY_ENV"}, check=True)

    as_json = bench.made("json", convert) / "slots.json"
    peer, explain, simulate, explain_json, simulate_json = bench.in_turn(
        [bench.peers / "condor_q", "-better-analyze", "-jobads", pool / "job.ads", "-slotads", pool / "slots.ads",
         "1.0"],
        negotiate(bench, "explain", pool), negotiate(bench, "simulate", pool),
        negotiate(bench, "explain", pool, as_json), negotiate(bench, "simulate", pool, as_json), times=3)
    speed, memory = peer.seconds / explain.seconds, explain.mebibytes / peer.mebibytes
    yield Row("`explain`, one job, 20,000 slots", explain,
              f"{speed:.1f} times as fast as `condor_q -better-analyze` ({peer}), in {memory:.2f} of its memory",
              "20; 0.5", speed >= 20 and memory <= 0.5)
    share = simulate.seconds / peer.seconds
    yield Row("`simulate`, 1,000 jobs, the same slots", simulate, f"{share:.2f} of that command's time", "1",
              share <= 1)
    for name, ours, long in (("explain", explain_json, explain), ("simulate", simulate_json, simulate)):
        ratio = ours.seconds / long.seconds
        yield Row(f"`{name}` on `-json` ads", ours, f"{ratio:.2f} times our time for `-long`", "3", ratio <= 3)


def scaling(bench: Bench) -> Iterator[Row]:
    for command in ("explain", "simulate"):
        small, large = bench.in_turn(*(negotiate(bench, command, like_pool(bench, slots))
                                       for slots in (20_000, 200_000)))
        slower, larger = large.seconds / small.seconds, large.mebibytes / small.mebibytes
        yield Row(f"`{command}`, 200,000 slots", large,
                  f"{slower:.1f} times the time and {larger:.1f} times the memory of 20,000", "12",
                  max(slower, larger) <= 12)


def arrivals(bench: Bench) -> Iterator[Row]:
    sizes = (100, 1_000, 10_000)
    for jobs in sizes:
        (bench.work / f"sweep-{jobs}.sub").write_text(f"executable = /bin/true\nrequest_memory = 1G\nqueue {jobs}\n")
    simulate: Words = [bench.program, "simulate", "--machine", "node:cpus=64,memory=256G,count=100", "--arrivals", "1"]
    costs = bench.in_turn(*([*simulate, "--jobs", bench.work / f"sweep-{jobs}.sub"] for jobs in sizes))
    for jobs, small, large in zip(sizes[1:], costs, costs[1:]):
        slower = large.seconds / small.seconds
        yield Row(f"`simulate --arrivals 1`, {jobs:,} jobs on 100 machines", large,
                  f"{slower:.1f} times the time of a tenth as many", "12", slower <= 12)
