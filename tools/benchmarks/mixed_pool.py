"""A pool of unlike sites."""
import re
from collections.abc import Iterator
from pathlib import Path

from .bench import Bench, Row, Words


def mixed_pool(bench: Bench) -> tuple[Path, Words]:
    """The pool of unlike sites, and the peer's command for it."""
    pool = bench.generated("mixed", bench.make_mixed_pool, 20_000)
    return pool, [bench.peers / "condor_q", "-better-analyze", "-jobads", pool / "job.ads", "-slotads",
                  pool / "slots.ads", "1.0"]


def answers(bench: Bench) -> Iterator[Row]:
    pool, analyze = mixed_pool(bench)
    last = re.findall(r"(?m)^(?:ClusterId|ProcId) = (\d+)", (pool / "jobs.ads").read_text())[-2:]
    jobs = {"a job that takes an idle slot": ["job.ads"], "a job that evicts": ["job-preempts.ads"],
            "a job that nothing matches": ["job-nothing.ads"],
            "the last job among 1,000": ["jobs.ads", "--job", ".".join(last)]}
    explain: Words = [bench.program, "explain", "--slots", pool / "slots.ads", "--userprio", pool / "userprio.ads",
                      "--config", pool / "hosts"]
    commands: list[Words] = [[*explain, "--jobs", pool / file, *more] for file, *more in jobs.values()]
    peer, *costs = bench.in_turn(analyze, *commands)
    for (name, words), ours in zip(jobs.items(), costs):
        share, memory = ours.seconds / peer.seconds, ours.mebibytes / peer.mebibytes
        yield Row(f"`explain`, {name}", ours,
                  f"{share:.3f} of the peer's time ({peer}), and {memory:.2f} of its memory",
                  *(("0.3", share <= 0.3) if len(words) > 1 else ("0.067; 0.5", share <= 1 / 15 and memory <= 0.5)))
    dump_each = 'for host in "$1"/*; do CONDOR_CONFIG=$host "$0" -dump -expand; done'
    ours, dumps = bench.in_turn([bench.program, "lint", pool / "hosts"],
                                ["sh", "-c", dump_each, bench.peers / "condor_config_val", pool / "hosts"])
    ratio = ours.seconds / dumps.seconds
    yield Row("`lint`, the 42 hosts", ours,
              f"{ratio:.1f} times `condor_config_val -dump -expand` for each ({dumps.seconds:.3f} s)", "2", ratio <= 2)


def mixed(bench: Bench) -> Iterator[Row]:
    pool, analyze = mixed_pool(bench)
    queues = {"1,000": ("jobs.ads", 0.15), "10,000": ("jobs-10000.ads", 0.5), "100,000": ("jobs-100000.ads", 3)}
    simulations: list[Words] = [[bench.program, "simulate", "--jobs", pool / jobs, "--slots", pool / "slots.ads",
                                 "--userprio", pool / "userprio.ads", "--config", pool / "hosts"]
                                for jobs, _ in queues.values()]
    peer, *costs = bench.in_turn(analyze, *simulations)
    for (size, (_, target)), ours in zip(queues.items(), costs):
        share, memory = ours.seconds / peer.seconds, ours.mebibytes / peer.mebibytes
        yield Row(f"`simulate`, {size} jobs", ours,
                  f"{share:.2f} of the peer's time ({peer}), and {memory:.2f} of its memory",
                  f"{target}; 1.5", share <= target and memory <= 1.5)
