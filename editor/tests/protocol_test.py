"""Messages, positions, buffers and the server's life."""
import json
import random
import subprocess
import unittest

from editing import EXAMPLE_POOL, EditingTest
from lsp_client import Client, framed


class Life(unittest.TestCase):
    def test_the_order_of_requests(self) -> None:
        client = Client("--stdio")
        self.assertEqual(client.reply_to(client.ask("shutdown"))["error"]["code"], -32002)
        self.assertEqual(client.initialize(None)["serverInfo"]["name"], "condor-policy")
        self.assertEqual(client.reply_to(client.ask("initialize", {}))["error"]["code"], -32600)
        self.assertEqual(client.reply_to(client.ask("textDocument/rename", {}))["error"]["code"], -32601)
        self.assertIsNone(client.request("shutdown"))
        self.assertEqual(client.reply_to(client.ask("textDocument/hover", {}))["error"]["code"], -32600)
        client.notify("exit")
        self.assertEqual(client.process.wait(), 0)
        client.close()

    def test_an_editor_that_goes_away_ends_it(self) -> None:
        client = Client()
        client.initialize(None)
        client.write(b"Content-Length: 100\r\n\r\n{")
        self.assertEqual(client.close(), 1)


class BadInput(EditingTest):
    def test_each_malformed_message_is_refused_and_the_next_is_answered(self) -> None:
        self.start(EXAMPLE_POOL)
        self.edit("worker.conf")
        bodies = {b"{": -32700, b"": -32700, b'"\xff"': -32600, b"[" * 5000: -32700, b"[]": -32600, b"7": -32600,
                  b'{"method": 1}': -32600, b'{"id": {}, "method": "shutdown"}': -32600}
        messages = {b"Content-Length: %d\r\n\r\n%s" % (len(body), body): code for body, code in bodies.items()}
        for length in (b"many", b"-1", b"99999999999", b"1"):
            messages[b"Content-Length: %s\r\n\r\n{%s}" % (length, b" " * 2000)] = -32700
        for message, code in messages.items():
            self.client.write(message)
            self.assertEqual(self.client.reply_to(None)["error"]["code"], code, message[:60])
            self.assertIn("RANK", self.hover("worker.conf", "^RANK ="))

    def test_an_edit_with_a_broken_character_is_not_lost(self) -> None:
        self.start({"a.conf": "use ROLE : Execute\n"})
        self.edit("a.conf")
        cases = {rb"\ud83d": "\ufffd", rb"\uDE00\ud83d\ude00": "\ufffd😀", b"\xe9": "\ufffd", rb"\\ud83d": r"\ud83d"}
        for version, (sent, read) in enumerate(cases.items(), 2):
            self.texts["a.conf"] = f"use ROLE : Execute\nMotd = {version}HERE.\n"
            params = {"textDocument": {"uri": self.uri("a.conf"), "version": version},
                      "contentChanges": [{"text": self.texts["a.conf"]}]}
            message = framed({"method": "textDocument/didChange", "params": params})
            body = message.partition(b"\r\n\r\n")[2].replace(b"HERE", sent)
            self.client.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self.assertIn(f"Motd = {version}{read}.", self.hover("a.conf", "^Motd"))

    def test_stray_text_and_other_headers_are_passed_over(self) -> None:
        self.start({})
        self.client.write(b"noise\r\n\r\nContent-Type: a/b\r\n" + framed({"id": "a", "method": "nothing"}).lower())
        self.assertEqual(self.client.reply_to("a")["error"]["code"], -32601)

    def test_wrong_parameters(self) -> None:
        self.start(EXAMPLE_POOL)
        self.edit("worker.conf")
        document = {"textDocument": {"uri": self.uri("worker.conf")}}
        before = {"position": {"line": -1, "character": 0}}
        wrong: list[object] = [None, [], {"textDocument": 1}, document, document | before]
        for params in wrong:
            for method in ("didOpen", "didChange", "didSave"):
                self.client.notify(f"textDocument/{method}", params)
            reply = self.client.reply_to(self.client.ask("textDocument/hover", params))
            self.assertEqual(reply["error"]["code"], -32602)
        far = {"position": {"line": 1 << 40, "character": 1 << 40}}
        self.assertIsNone(self.client.request("textDocument/hover", document | far))
        self.assertIsNone(self.client.request("textDocument/hover", {"textDocument": {"uri": self.uri("x")}} | far))
        self.assertIn("70", self.hover("worker.conf", "^RANK ="))

    def test_a_cancelled_request_gets_one_answer(self) -> None:
        self.start(EXAMPLE_POOL)
        self.edit("worker.conf")
        params = {"textDocument": {"uri": self.uri("worker.conf")}, "position": {"line": 1, "character": 0}}
        numbers = range(100, 130)
        self.client.write(b"".join(framed({"id": n, "method": "textDocument/completion", "params": params})
                                   for n in numbers) +
                          b"".join(framed({"method": "$/cancelRequest", "params": {"id": n}})
                                   for n in [*reversed(numbers), 5000]))
        self.hover("worker.conf", "^RANK =")
        replies = [one for one in self.client.seen if "method" not in one and one["id"] >= 100]
        self.assertEqual(sorted(one["id"] for one in replies), list(numbers))
        self.assertIn(-32800, [one.get("error", {}).get("code") for one in replies])

    def test_half_typed_files(self) -> None:
        config = ('use POLICY : Preempt_If(Big)\nif defined A\n  A_$(B) = "é\\"$(\\\n  $INT(B)\nelse\ninclude : x\n'
                  "endif\nJOB_TRANSFORM_T @=e\n m = 1\n SET X $(m) + $(MY.Y)\n@e\nRANK = {{ a }} MY.B(\n")
        submit = "executable = a\n+X = $(y) + $$(Cpus)\ninclude : x\nqueue y in (1,\n2)\n"
        self.start({"a.conf": "DAEMON_LIST = MASTER, STARTD, SCHEDD\n", "a.sub": ""})
        chance = random.Random(1)
        for name, text in (("a.conf", config), ("a.sub", submit)):
            self.edit(name)
            for end in chance.sample(range(len(text)), 12):
                typed = self.texts[name] = ("DAEMON_LIST = MASTER, SCHEDD\n" if name == "a.conf" else "") + text[:end]
                self.client.change(self.uri(name), typed)
                for method in ("hover", "definition", "references", "completion", "documentSymbol", "codeAction"):
                    self.ask(method, name, typed[:len(typed) - chance.randrange(min(end, 4) + 1)] + "^")
        self.assertNotIn("internal error", json.dumps(self.client.seen))


class Positions(EditingTest):
    LINE = 'START = Owner != "é😀" && KeybordIdle > 60'

    def test_each_encoding(self) -> None:
        for encoding, before in (("utf-8", 29), ("utf-16", 26), ("utf-32", 25)):
            result = self.start({"a.conf": f"use ROLE : Execute\r\n{self.LINE}\r\n"},
                                capabilities={"general": {"positionEncodings": [encoding]}})
            self.assertEqual(result["capabilities"]["positionEncoding"], encoding)
            self.edit("a.conf")
            place = self.found("a.conf", "attribute-never-defined")["range"]
            self.assertEqual(place, {"start": {"line": 1, "character": before},
                                     "end": {"line": 1, "character": before + 11}})
            answer = self.client.request("textDocument/hover",
                                         {"textDocument": {"uri": self.uri("a.conf")}, "position": place["start"]})
            self.assertEqual(answer["range"], place)

    def test_edits_keep_crlf(self) -> None:
        self.start({"a.conf": f"use ROLE : Execute\r\n  {self.LINE}\r\n"})
        self.edit("a.conf")
        self.found("a.conf", "attribute-never-defined")
        fix, comment = self.actions("a.conf", "^Keybord").values()
        self.apply(fix)
        self.apply(comment)
        self.assertEqual(self.texts["a.conf"], "use ROLE : Execute\r\n  # condor-policy: ignore attribute-never-defined"
                         f"\r\n  {self.LINE.replace('Keybord', 'Keyboard')}\r\n")

    def test_a_byte_order_mark_that_the_editor_hides(self) -> None:
        self.start({"a.conf": "\ufeffSTART = KeybordIdle > 60\nuse ROLE : Execute\n"})
        self.edit("a.conf", self.texts["a.conf"][1:])
        self.assertIn("byte-order mark", self.found("a.conf", "syntax-error")["message"])
        self.assertEqual(self.text_at("a.conf", self.ask("hover", "a.conf", "^KeybordIdle")["range"]), "KeybordIdle")

    def test_a_change_with_a_range(self) -> None:
        self.start({"a.conf": f"use ROLE : Execute\n{self.LINE}\n"})
        self.edit("a.conf")
        self.found("a.conf", "attribute-never-defined")
        at = self.position("a.conf", "Keybo^rd")
        self.client.notify("textDocument/didChange", {
            "textDocument": {"uri": self.uri("a.conf"), "version": 2},
            "contentChanges": [{"range": {"start": at, "end": at}, "text": "a"}]})
        self.eventually(lambda: not self.codes("a.conf"))


class Diagnostics(EditingTest):
    RANK = "rank-overrides-preemption-requirements"

    def test_they_are_those_of_lint(self) -> None:
        self.start(EXAMPLE_POOL)
        self.edit("cm.conf")
        report = subprocess.run(["condor-policy", "lint", "--format", "json", "."], cwd=self.folder,
                                capture_output=True, check=False)
        findings = json.loads(report.stdout)["findings"]
        self.eventually(lambda: self.codes("worker.conf") == sorted(finding["rule"] for finding in findings))
        for finding in findings:
            found = self.found("worker.conf", finding["rule"])
            self.assertEqual(found["message"].split("\n")[0], finding["message"])
        [related] = self.found("worker.conf", self.RANK)["relatedInformation"]
        self.assertEqual(related["location"]["uri"], self.uri("cm.conf"))
        self.assertEqual(self.text_at("cm.conf", related["location"]["range"]), "False")

    def test_an_unsaved_edit_on_one_host_changes_the_findings_of_another(self) -> None:
        self.start(EXAMPLE_POOL)
        self.edit("cm.conf")
        self.found("worker.conf", self.RANK)
        self.edit("cm.conf", EXAMPLE_POOL["cm.conf"] + "NEGOTIATOR_CONSIDER_PREEMPTION = False\n")
        self.eventually(lambda: self.RANK not in self.codes("worker.conf"))
        self.client.notify("textDocument/didClose", {"textDocument": {"uri": self.uri("cm.conf")}})
        self.found("worker.conf", self.RANK)

    def test_a_finding_does_not_flicker_while_another_line_is_typed(self) -> None:
        self.start(EXAMPLE_POOL | {".condor-policy.yaml": "promises:\n  calm: {property: never-evicted}\n"})
        self.edit("worker.conf")
        self.found("worker.conf", self.RANK)
        self.found("worker.conf", "broken-promise")
        self.client.seen.clear()
        for lines in range(1, 4):
            self.edit("worker.conf", "#\n" * lines + EXAMPLE_POOL["worker.conf"])
            self.assertEqual(self.text_at("worker.conf", self.found("worker.conf", self.RANK)["range"]),
                             "$(IsAlert) * 70")
        for message in self.client.seen:
            if message["params"].get("uri") == self.uri("worker.conf"):
                codes = {one["code"] for one in message["params"]["diagnostics"]}
                self.assertEqual(codes, {"knob-typo", self.RANK, "broken-promise"})

    def test_a_file_that_changes_on_disk(self) -> None:
        self.start(EXAMPLE_POOL,
                   capabilities={"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}})
        asked = self.client.wait_for(lambda message: message.get("method") == "client/registerCapability")
        self.client.write(framed({"id": asked["id"], "result": None}))
        self.edit("cm.conf")
        self.found("worker.conf", "knob-typo")
        (self.folder / "worker.conf").unlink()
        self.client.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": self.uri("worker.conf")}]})
        self.eventually(lambda: not self.codes("worker.conf"))

    def test_buffers_that_were_never_saved(self) -> None:
        self.start({"condor_config": "use ROLE : Execute\nLOCAL_CONFIG_DIR = /etc/condor/config.d\nRANK = $(Bonus)\n"})
        self.edit("condor_config")
        self.edit("config.d/10-new", "Bonus = 7\nPREEEMPT = False\n")
        self.found("config.d/10-new", "knob-typo")
        self.assertIn("RANK = 7", self.hover("condor_config", "^RANK"))
        self.client.open("untitled:Untitled-1", "PREEEMPT = False\n")
        self.eventually(lambda: [one["code"] for one in self.client.diagnostics.get("untitled:Untitled-1", [])] ==
                        ["knob-typo"])

    def test_a_file_that_is_opened_through_a_link(self) -> None:
        self.start(EXAMPLE_POOL)
        (self.folder / ".link").symlink_to(self.folder)
        self.edit(".link/worker.conf", EXAMPLE_POOL["worker.conf"] + "NUM_SLOTS_TYP_1 = 1\n")
        self.eventually(lambda: self.codes(".link/worker.conf").count("knob-typo") == 2)
        self.edit("worker.conf")
        self.assertEqual(self.codes("worker.conf").count("knob-typo"), 1)
        self.assertIn("worker.conf:10", self.hover(".link/worker.conf", "^NUM_SLOTS_TYP_1"))

    def test_the_project_file_applies_as_it_is_typed(self) -> None:
        self.start(EXAMPLE_POOL | {".condor-policy.yaml": "rules:\n  knob-typo: error\n"})
        self.edit("worker.conf")
        self.assertEqual(self.found("worker.conf", "knob-typo")["severity"], 1)
        self.edit(".condor-policy.yaml", "rules:\n  knob-typ: off\n", "yaml")
        self.assertIn("did you mean 'knob-typo'", self.diagnostics(".condor-policy.yaml")[0]["message"])
        self.eventually(lambda: "this file is not checked" in self.diagnostics("worker.conf")[0]["message"])
        self.edit(".condor-policy.yaml", "exclude: [worker.conf]\n")
        self.eventually(lambda: not self.diagnostics("worker.conf"))

    def test_the_release_is_an_option(self) -> None:
        self.start(EXAMPLE_POOL, "--condor-version", "8.8.0")
        self.edit("worker.conf")
        self.assertIn("8.8.0", self.found("worker.conf", "syntax-error")["message"])

    def test_the_log_says_what_was_read_and_assumed(self) -> None:
        self.start(EXAMPLE_POOL | {"common.conf": "UID_DOMAIN = example.org\ninclude command : probe\n",
                                   ".condor-policy.yaml": "condor_version: 99.0.0\n"})
        self.edit("worker.conf")
        [log] = [one["params"]["message"] for one in self.client.seen if one.get("method") == "window/logMessage"]
        for part in ("Hosts: cm and worker", "Assumed: ", "99.0.0", "probe"):
            self.assertIn(part, log)

    def test_other_programs_files_are_left_alone(self) -> None:
        nginx = "server {\n  listen 80;\n  root /srv;\n}\n"
        self.start(EXAMPLE_POOL | {"web/nginx.conf": nginx, "web/other.conf": nginx})
        self.edit("web/nginx.conf", language="conf")
        self.assertEqual(self.diagnostics("web/nginx.conf"), [])
        self.edit("web/other.conf")
        self.assertEqual([(one["severity"], one["message"][:24]) for one in self.diagnostics("web/other.conf")],
                         [(3, "this file is not checked")])

    def test_a_submit_file_meets_the_pool_of_its_project(self) -> None:
        self.start({".condor-policy.yaml": "",
                    "job.sub": "executable = a\nrequest_cpus = 8\nrequets_disk = 1G\nqueue\n",
                    "ap.conf": "use ROLE : Submit\nSUBMIT_REQUIREMENT_NAMES = Small\n"
                               "SUBMIT_REQUIREMENT_Small = RequestCpus < 4\n"})
        self.edit("job.sub")
        self.eventually(lambda: self.codes("job.sub") == ["submit-cannot-run", "submit-line-unused"])
