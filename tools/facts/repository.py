"""Releases and files of an HTCondor git repository, with what was read from them cached."""

import hashlib
import pickle
import re
import subprocess
from pathlib import Path
from typing import Any, Callable, NamedTuple, TypeVar

T = TypeVar("T")
Version = tuple[int, int, int]

# Every release from this one on is read. Of older series, only the last stable release is.
OLDEST_COVERED: Version = (8, 4, 0)
# The default release, of which there are recordings.
RECORDED: Version = (25, 7, 2)
OLDER_SERIES = ((6, 8), (7, 0), (7, 2), (7, 4), (7, 6), (7, 8), (8, 0), (8, 2))

RELEASE_TAG = re.compile(r"[Vv](\d+)[._](\d+)[._](\d+)")


class FactsError(Exception):
    """Something the person running the generator must put right."""


class Release(NamedTuple):
    version: Version
    tag: str
    date: int


def parse_version(text: str) -> Version:
    match = re.fullmatch(r"(\d+)\.(\d+)\.(\d+)", text)
    if not match:
        raise FactsError(f"'{text}' is not a version such as 25.7.2")
    return int(match[1]), int(match[2]), int(match[3])


def format_version(version: Version) -> str:
    return ".".join(map(str, version))


class Repository:
    def __init__(self, path: Path, cache_folder: Path) -> None:
        self._git = ["git", "-C", str(path)]
        self._cache_folder = cache_folder
        self._caches: dict[Callable[[str], Any], dict[str, Any]] = {}
        self._changed: set[Callable[[str], Any]] = set()

    def _run(self, *arguments: str, feed: bytes = b"") -> bytes:
        done = subprocess.run(self._git + list(arguments), input=feed, capture_output=True)
        if done.returncode != 0:
            raise FactsError(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def releases(self, newest: Version | None) -> list[Release]:
        """The releases to read, in order of version."""
        listing = self._run("tag", "--format=%(refname:short) %(creatordate:unix)").decode()
        found = []
        for line in listing.splitlines():
            tag, date = line.split(" ")
            if match := RELEASE_TAG.fullmatch(tag):
                found.append(Release(parse_version(".".join(match.groups())), tag, int(date)))
        found.sort()
        covered = [r for r in found if OLDEST_COVERED <= r.version <= (newest or r.version)]
        if not covered or covered[0].version != OLDEST_COVERED:
            raise FactsError("the repository lacks HTCondor's release tags; run 'git fetch --tags'")
        if newest and covered[-1].version != newest:
            raise FactsError(f"the repository has no tag for {format_version(newest)}")
        last_of = {r.version[:2]: r for r in found}
        return [last_of[series] for series in OLDER_SERIES if series in last_of] + covered

    def files(self, release: Release) -> dict[str, str]:
        """Path to blob id."""
        listing = self._run("ls-tree", "-r", release.tag, "src", "bindings", "doc", "docs")
        rows = (line.split("\t", 1) for line in listing.decode().splitlines())
        return {path: head[-40:] for head, path in rows if " blob " in head}

    def scan(self, blobs: dict[str, str], scanner: Callable[[str], T]) -> dict[str, T]:
        """What `scanner` makes of each file, by path. It sees any one text only once, ever."""
        if scanner not in self._caches:
            file = self._cache_file(scanner)
            self._caches[scanner] = pickle.loads(file.read_bytes()) if file.exists() else {}
        cache = self._caches[scanner]
        wanted = {blob: path for path, blob in blobs.items() if blob not in cache}
        if wanted:
            self._changed.add(scanner)
            output = self._run("cat-file", "--batch", feed="\n".join(wanted).encode() + b"\n")
            start = 0
            for blob, path in wanted.items():
                body = output.index(b"\n", start) + 1
                head = output[start:body].split()
                if head[1] != b"blob":
                    raise FactsError(f"the repository lacks the contents of {path} ({blob})")
                start = body + int(head[2]) + 1
                cache[blob] = scanner(output[body:start - 1].decode("latin-1"))
        return {path: cache[blob] for path, blob in blobs.items()}

    def save_caches(self) -> None:
        self._cache_folder.mkdir(parents=True, exist_ok=True)
        for scanner in self._changed:
            self._cache_file(scanner).write_bytes(pickle.dumps(self._caches[scanner]))

    def _cache_file(self, scanner: Callable[[str], Any]) -> Path:
        # Editing a scanner's module discards what it found.
        digest = hashlib.sha256(Path(scanner.__code__.co_filename).read_bytes()).hexdigest()
        return self._cache_folder / f"{scanner.__name__}-{digest[:16]}.pickle"
