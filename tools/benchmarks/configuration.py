"""Configuration: `lint`, `prove` and the language server."""
import shutil
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from lsp_client import Client

from .bench import ROOT, Bench, Cost, Row, Words


def write_hosts(to: Path) -> None:
    shutil.copytree(ROOT / "testdata/ordinary-host/config.d", to / "common")
    (to / "hosts").mkdir()
    (to / "hosts/cm.conf").write_text("DAEMON_LIST = MASTER, COLLECTOR, NEGOTIATOR, SCHEDD\n")
    for number in range(1, 1000):
        (to / f"hosts/node{number}.conf").write_text(
            f"DAEMON_LIST = MASTER, STARTD\nNUM_CPUS = {8 << number % 4}\nRack = \"r{number // 40}\"\n"
            f"NETWORK_HOSTNAME = node{number}.example.org\n")


def linting(bench: Bench, path: Path) -> Words:
    return [bench.program, "lint", path]


def lint(bench: Bench) -> Iterator[Row]:
    host = ROOT / "testdata/ordinary-host"
    ours, peer = bench.in_turn(linting(bench, host), [bench.peers / "condor_config_val", "-dump", "-expand"],
                               config=host / "condor_config", times=10)
    ratio = ours.seconds / peer.seconds
    yield Row("`lint`, one ordinary host", ours,
              f"{ratio:.2f} times `condor_config_val -dump -expand` ({peer.seconds:.3f} s)", "1", ratio <= 1)
    if bench.sites:
        costs = bench.in_turn(*(linting(bench, site) for site in bench.sites.iterdir()))
        slowest = max(costs)
        yield Row(f"`lint`, the slowest of {len(costs)} real sites", slowest, "", "0.5 s", slowest.seconds < 0.5)
    [many] = bench.in_turn(linting(bench, bench.made("hosts", write_hosts)))
    yield Row("`lint`, 1,000 hosts that share most files", many, "", "5 s", many.seconds < 5)


def proofs(bench: Bench) -> Iterator[Row]:
    def write_groups(to: Path) -> None:
        tests = [f'TARGET.AcctGroup =?= "group{number}"' for number in range(100)]
        (to / "cm.conf").write_text("use ROLE : CentralManager\nuse ROLE : Submit\n")
        (to / "worker.conf").write_text(
            "use ROLE : Execute\nSTART = " + " || ".join(tests) +
            "\nRANK = " + " + ".join(f"({test}) * {number}" for number, test in enumerate(tests)) +
            "\nPREEMPT = " + " || ".join(f"({test} && TotalJobRunTime > {3600 * (number + 1)})"
                                         for number, test in enumerate(tests)) + "\n")

    prove: Words = [bench.program, "prove", "never-evicted", "--config", bench.made("groups", write_groups)]
    costs = bench.in_turn([*prove, "--job", 'AcctGroup =?= "group99"', "--within", "4d"],
                          [*prove, "--job", 'AcctGroup =?= "group98"', "--within", "4d"])
    for verdict, ours in zip(("holds", "fails"), costs):
        yield Row(f"`prove`, 100 groups in `START`, `RANK` and `PREEMPT`, a promise that {verdict}", ours, "", "5 s",
                  ours.seconds < 5)


def write_tree(to: Path) -> None:
    """A pool that Ansible deploys, in a repository of 100,000 files that are mostly other programs'."""
    role = to / "roles/condor"
    shutil.copytree(ROOT / "testdata/ordinary-host/config.d", role / "files/config.d")
    (role / "tasks").mkdir()
    (role / "tasks/main.yml").write_text("- copy: {src: config.d/, dest: /etc/condor/config.d/}\n")
    (to / "site.yml").write_text("- hosts: workers\n  roles: [condor]\n")
    kinds = {"tasks/{}.yml": "- package: {name: tool}\n", "templates/{}.conf.j2": "listen = {{ port }}\n",
             "files/{}.py": "print(1)\n", "files/{}.sh": "echo started\n", "files/{}": "some text\n"}
    for number in range(20_000):
        for pattern, line in kinds.items():
            path = to / f"roles/other{number // 20}" / pattern.format(number % 20 or "main")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(line * 20)


def repositories(bench: Bench) -> Iterator[Row]:
    if bench.repositories:
        costs = bench.in_turn(*(linting(bench, tree) for tree in bench.repositories))
        slowest = max(costs)
        yield Row(f"`lint`, the slowest of {len(costs)} public repositories", slowest, "", "2 s", slowest.seconds < 2)
    [large] = bench.in_turn(linting(bench, bench.made("tree", write_tree)))
    yield Row("`lint`, a repository of 100,000 files", large, "", "5 s", large.seconds < 5)


def keystrokes(bench: Bench, folder: Path, name: str) -> tuple[Cost, float]:
    """Types a line into a file. From each key to its diagnostics: the median, and the slowest."""
    client = Client(program=bench.program)
    client.initialize(folder)
    uri, text, line = (folder / name).as_uri(), (folder / name).read_text(), "SUSPEND = KeyboardIdle < 2 * $(MINUTE)"
    client.open(uri, text)
    client.wait_for_version(uri)
    waits = []
    for typed in range(1, len(line) + 1):
        start = time.perf_counter()
        client.change(uri, f"{text}{line[:typed]}\n")
        client.wait_for_version(uri)
        waits.append(time.perf_counter() - start)
    peak = Path(f"/proc/{client.process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    client.stop()
    return Cost(statistics.median(waits), int(peak) / 1024, bench.limit([folder])), max(waits)


def write_ordinary_pool(to: Path) -> None:
    shutil.copytree(ROOT / "testdata/ordinary-host/config.d", to / "common")
    (to / "hosts").mkdir()
    for host, daemons in (("cm", "COLLECTOR, NEGOTIATOR"), ("ap", "SCHEDD"), ("node", "STARTD"), ("gpu", "STARTD")):
        (to / f"hosts/{host}.conf").write_text(f"DAEMON_LIST = MASTER, {daemons}\n")


def server(bench: Bench) -> Iterator[Row]:
    pool = bench.made("ordinary-pool", write_ordinary_pool).resolve()
    runs = [keystrokes(bench, pool, "hosts/node.conf") for _ in range(bench.runs)]
    usual, slowest = min(runs, key=lambda run: run[1])
    yield Row("`server`, from a key to its diagnostics, four ordinary hosts", usual,
              f"the median of a line's keys; the slowest took {slowest:.3f} s", "0.1 s", slowest < 0.1)
