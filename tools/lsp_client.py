"""An editor's side of the language server protocol, for the tests and the benchmark."""
import json
import queue
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Only a hang takes this long, even with sanitizers on a busy machine.
PATIENCE_SECONDS = 120

MODERN_EDITOR = {"textDocument": {"hover": {"contentFormat": ["markdown"]},
                                  "completion": {"completionItem": {"snippetSupport": True}},
                                  "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
                                  "codeAction": {"disabledSupport": True}}}


def framed(message: dict[str, Any]) -> bytes:
    body = json.dumps({"jsonrpc": "2.0"} | message, ensure_ascii=False).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Client:
    def __init__(self, *options: str, program: str | Path = "condor-policy") -> None:
        self.process = subprocess.Popen([program, "server", *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.received: queue.Queue[Any] = queue.Queue()
        self.seen: list[Any] = []
        # By URI: the last that were published, and the version last sent.
        self.diagnostics: dict[str, list[Any]] = {}
        self.versions: dict[str, int] = {}
        self.last_id = 0
        threading.Thread(target=self.receive, daemon=True).start()

    def receive(self) -> None:
        assert self.process.stdout
        with self.process.stdout as output:
            while header := output.readline():
                output.readline()
                self.received.put(json.loads(output.read(int(header.removeprefix(b"Content-Length:")))))
        self.received.put(None)

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def wait_for(self, wanted: Callable[[Any], object]) -> Any:
        while True:
            message = self.received.get(timeout=PATIENCE_SECONDS)
            assert message is not None, f"the server has ended, with status {self.process.wait()}"
            self.seen.append(message)
            if message.get("method") == "textDocument/publishDiagnostics":
                self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
            if wanted(message):
                return message

    def notify(self, method: str, params: Any = None) -> None:
        self.write(framed({"method": method, "params": params}))

    def ask(self, method: str, params: Any = None) -> int:
        self.last_id += 1
        self.write(framed({"id": self.last_id, "method": method, "params": params}))
        return self.last_id

    def reply_to(self, number: object) -> Any:
        return self.wait_for(lambda message: "method" not in message and message["id"] == number)

    def request(self, method: str, params: Any = None) -> Any:
        reply = self.reply_to(self.ask(method, params))
        assert "result" in reply, reply
        return reply["result"]

    def initialize(self, folder: Path | None, capabilities: Any = MODERN_EDITOR) -> Any:
        result = self.request("initialize", {"rootUri": folder and folder.as_uri(), "capabilities": capabilities})
        self.notify("initialized", {})
        return result

    def open(self, uri: str, text: str, language: str = "htcondor") -> None:
        self.versions[uri] = 1
        self.notify("textDocument/didOpen",
                    {"textDocument": {"uri": uri, "languageId": language, "version": 1, "text": text}})

    def change(self, uri: str, text: str) -> None:
        self.versions[uri] += 1
        self.notify("textDocument/didChange", {"textDocument": {"uri": uri, "version": self.versions[uri]},
                                               "contentChanges": [{"text": text}]})

    def wait_for_version(self, uri: str) -> None:
        """Until the first diagnostics of the text last sent."""
        self.wait_for(lambda message: message.get("method") == "textDocument/publishDiagnostics" and
                      (message["params"]["uri"], message["params"].get("version")) == (uri, self.versions[uri]))

    def stop(self) -> int:
        self.request("shutdown")
        self.notify("exit")
        return self.close()

    def close(self) -> int:
        assert self.process.stdin
        self.process.stdin.close()
        return self.process.wait(PATIENCE_SECONDS)
