"""A folder of files, and an editor that has it open."""
import queue
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lsp_client import MODERN_EDITOR, Client

ROOT = Path(__file__).resolve().parent.parent.parent
EXAMPLE_POOL = {path.name: path.read_text() for path in (ROOT / "testdata/example-pool").iterdir()}


class EditingTest(unittest.TestCase):
    def start(self, files: dict[str, str], *options: str, capabilities: Any = MODERN_EDITOR) -> Any:
        temporary = tempfile.TemporaryDirectory(prefix="pool é%20 ")
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name).resolve()
        self.texts = dict(files)
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(text.encode())
        client = self.client = Client(*options)
        self.addCleanup(lambda: self.assertEqual(client.stop(), 0))
        return client.initialize(self.folder, capabilities)

    def uri(self, name: str) -> str:
        return (self.folder / name).as_uri()

    def name_of(self, uri: str) -> str:
        return str(Path(unquote(uri.removeprefix("file://"))).relative_to(self.folder))

    def edit(self, name: str, text: str | None = None, language: str = "htcondor") -> None:
        """Opens or changes a buffer, and waits for its first diagnostics."""
        self.texts[name] = self.texts[name] if text is None else text
        if self.uri(name) in self.client.versions:
            self.client.change(self.uri(name), self.texts[name])
        else:
            self.client.open(self.uri(name), self.texts[name], language)
        self.client.wait_for_version(self.uri(name))

    def diagnostics(self, name: str) -> list[Any]:
        return self.client.diagnostics.get(self.uri(name), [])

    def codes(self, name: str) -> list[str]:
        return sorted(found.get("code", "") for found in self.diagnostics(name))

    def eventually(self, holds: Callable[[], object]) -> None:
        try:
            if not holds():
                self.client.wait_for(lambda _: holds())
        except queue.Empty:
            self.fail(f"it never came true of {self.client.diagnostics}")

    def found(self, name: str, code: str) -> Any:
        self.eventually(lambda: code in self.codes(name))
        return next(one for one in self.diagnostics(name) if one.get("code") == code)

    def position(self, name: str, marked: str) -> dict[str, int]:
        """Of the ^ in a piece of the file's text."""
        text = self.texts[name]
        before = text[:text.index(marked.replace("^", "")) + marked.index("^")]
        return {"line": before.count("\n"), "character": len(before.rpartition("\n")[2].encode("utf-16-le")) // 2}

    def offset(self, name: str, position: Any) -> int:
        lines = self.texts[name].split("\n")
        before = lines[position["line"]].encode("utf-16-le")[:2 * position["character"]].decode("utf-16-le")
        return sum(len(line) + 1 for line in lines[:position["line"]]) + len(before)

    def text_at(self, name: str, place: Any) -> str:
        return self.texts[name][self.offset(name, place["start"]):self.offset(name, place["end"])]

    def ask(self, method: str, name: str, marked: str, **more: Any) -> Any:
        at = self.position(name, marked)
        place: Any = {"range": {"start": at, "end": at}} if method == "codeAction" else {"position": at}
        return self.client.request(f"textDocument/{method}", {"textDocument": {"uri": self.uri(name)}} | place | more)

    def hover(self, name: str, marked: str) -> str:
        answer = self.ask("hover", name, marked)
        return str(answer["contents"]["value"]) if answer else ""

    def places(self, method: str, name: str, marked: str, **more: Any) -> list[str]:
        return [f"{self.name_of(one['uri'])}:{one['range']['start']['line'] + 1}"
                for one in self.ask(method, name, marked, **more)]

    def actions(self, name: str, marked: str) -> dict[str, Any]:
        return {action["title"]: action for action in self.ask("codeAction", name, marked, context={})}

    def apply(self, action: Any) -> None:
        for uri, edits in action["edit"]["changes"].items():
            name = self.name_of(uri)
            text = self.texts[name]
            for edit in sorted(edits, key=lambda one: -self.offset(name, one["range"]["start"])):
                begin, end = (self.offset(name, edit["range"][side]) for side in ("start", "end"))
                text = text[:begin] + edit["newText"] + text[end:]
            self.edit(name, text)
