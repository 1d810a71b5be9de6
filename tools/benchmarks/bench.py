"""How a command is timed, and how a result is printed."""
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
STORY = ROOT / "testdata/idle-node"
MIB = 1 << 20
TABLE_HEAD = "| Work | Ours | `wc -l` of its input | Compared | Target |\n| --- | --- | --- | --- | --- |"

Words = Sequence[str | Path]


@dataclass(order=True)
class Cost:
    seconds: float
    mebibytes: float
    # Of one of our commands: the seconds that `wc -l` takes for the same files.
    limit: float = field(default=0, compare=False)

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.mebibytes:.0f} MiB"


@dataclass
class Row:
    work: str
    ours: Cost
    result: str
    target: str
    met: bool

    def __str__(self) -> str:
        verdict = "" if self.met else " (missed)"
        return f"| {self.work} | {self.ours} | {self.ours.limit:.3f} s | {self.result} | {self.target}{verdict} |"


def files_in(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_file():
            yield path
        for folder, folders, names in os.walk(path):
            folders[:] = [name for name in folders if name != ".git"]
            yield from filter(Path.is_file, (Path(folder, name) for name in names))


@dataclass
class Bench:
    program: Path
    peers: Path
    make_pool: Path
    make_mixed_pool: Path
    sites: Path | None
    repositories: list[Path]
    work: Path
    runs: int

    def once(self, words: Words, config: str | Path = "ONLY_ENV") -> Cost:
        # GNU time, since a child's peak memory would otherwise start from this interpreter's.
        usage, output = self.work / "usage", self.work / "output"
        with output.open("w") as printed:
            start = time.perf_counter()
            done = subprocess.run(["/usr/bin/time", "-qf", "%M", "-o", usage, *words], stdout=printed, stderr=printed,
                                  env=os.environ | {"CONDOR_CONFIG": str(config)}, check=False)
            seconds = time.perf_counter() - start
        if done.returncode not in (0, 1) or output.stat().st_size == 0:
            sys.exit(f"{' '.join(map(str, words))} failed:\n{output.read_text()[-2000:]}")
        return Cost(seconds, int(usage.read_text()) / 1024)

    def limit(self, words: Words) -> float:
        """The quickest `wc -l` of the files and folders among the words, which are those that are a Path."""
        names = self.work / "inputs"
        names.write_bytes(b"\0".join(map(bytes, files_in(word for word in words if isinstance(word, Path)))))
        return min(self.once(["wc", "-l", f"--files0-from={names}"]).seconds for _ in range(max(self.runs, 2)))

    def beside_limit(self, words: Words, cost: Cost) -> Cost:
        return replace(cost, limit=self.limit(words[1:])) if words[0] == self.program else cost

    def in_turn(self, *commands: Words, config: str | Path = "ONLY_ENV", times: int = 1) -> list[Cost]:
        """The quickest run of each, so that a cold cache or a busy moment counts against neither."""
        rounds = [[self.once(words, config) for words in commands] for _ in range(self.runs * times)]
        return [self.beside_limit(words, min(costs)) for words, costs in zip(commands, zip(*rounds))]

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        path, unfinished = self.work / name, self.work / "partial"
        if not path.exists():
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir()
            make(unfinished)
            unfinished.rename(path)
        return path

    def generated(self, name: str, generator: Path, count: int) -> Path:
        """What it says goes to standard error, since standard output is for the tables."""
        return self.made(name, lambda to: subprocess.run([generator, str(count), to], stdout=sys.stderr, check=True))
