"""Hover, navigation, the outline, completion and code actions."""
import json
from typing import Any

from editing import EXAMPLE_POOL, EditingTest

POOL = {
    "common.conf": "CONDOR_HOST = cm.example.org\nBonus = 70\nSTART = TARGET.RequestMemory < Memory\n",
    "cm.conf": "DAEMON_LIST = MASTER, COLLECTOR, NEGOTIATOR\nPREEMPTION_REQUIREMENTS = RemoteUserPrio > 2 && HasTape\n",
    "ap.conf": "DAEMON_LIST = MASTER, SCHEDD\nJOB_TRANSFORM_NAMES = Tag\nJOB_TRANSFORM_Tag @=end\n"
               '  lab = "optics"\n  SET Lab $(lab)\n  SET Credit $(Bonus) + $(MY.RequestCpus)\n@end\n',
    "big.conf": "DAEMON_LIST = MASTER, STARTD\nBonus = 5\nNUM_CPUS = 64\nRANK = $(Bonus)\n",
    "worker.conf": "DAEMON_LIST = MASTER, STARTD\nuse POLICY : Limit_Job_Runtimes(3600)\nHasTape = True\n"
                   'STARTD_ATTRS = $(STARTD_ATTRS) HasTape\nIsOurs = Lab =?= "Memory"\nRANK = ($(IsOurs)) * $(Bonus)\n'
                   "START = $(START) && ifThenElse(HasTape, true, false)\nif defined Bonus\n  NUM_CPUS = 8\nelse\n"
                   "  NUM_CPUS = 4\nendif\ninclude : /etc/condor/extra/site.inc\ninclude command : probe\n",
    "extra/site.inc": "MAXJOBRETIREMENTTIME = 60\nScratch = /data/disk\n",
    ".condor-policy.yaml": "hosts:\n" + "".join(f"  {host}:\n    files: [common.conf, {host}.conf]\n"
                                                for host in ("cm", "ap", "big", "worker")),
}

ANSIBLE = {
    "inventory": "[small]\nnode1\n[large]\nnode2\n",
    "site.yml": "- hosts: all\n  roles: [condor]\n",
    "group_vars/large.yml": "condor_cpus: 64\n",
    "roles/condor/defaults/main.yml": "condor_cpus: 8\ncondor_ranked: true\n",
    "roles/condor/tasks/main.yml": "- template: {src: node.j2, dest: /etc/condor/config.d/10-node}\n"
                                   "- copy:\n    dest: /etc/condor/config.d/20-more\n    content: |\n"
                                   "      PREEEMPT = False\n      RANK = $(Bonus)\n",
    "roles/condor/templates/node.j2": "use ROLE : Execute\nNUM_CPUS = {{ condor_cpus }}\n{% if condor_ranked %}\n"
                                      "Bonus = 3\n{% endif %}\n",
}
TASKS, TEMPLATE = "roles/condor/tasks/main.yml", "roles/condor/templates/node.j2"

SUBMIT = "executable = run.sh\ngigs = 2\nrequest_memory = $(gigs) * 1024\nrequirements = Cpus > 1\n" \
         "arguments = $(name)\nqueue name in (a, b)\n"

EVERYWHERE = {"includeDeclaration": True}


class Hover(EditingTest):
    def test_a_knob_has_its_value_on_each_host_that_reads_it(self) -> None:
        self.start(POOL, capabilities={})
        self.edit("big.conf")
        self.assertEqual(self.hover("big.conf", "NUM_^CPUS"), """\
NUM_CPUS: knob (integer, read by the startd)

On big: set at big.conf:3

    NUM_CPUS = 64

On worker: set at worker.conf:9

    NUM_CPUS = 8

- it may be different: probe was not read: it is a command, which is never run (worker.conf:14)

Default in 25.7.2:

    NUM_CPUS = $(DETECTED_CPUS_LIMIT)

A change needs a restart.""")

    def test_macros_attributes_templates_and_includes(self) -> None:
        self.start(POOL)
        for name in ("worker.conf", "common.conf", "cm.conf", "ap.conf", "extra/site.inc"):
            self.edit(name)
        for name, marked, *expected in [
            ("worker.conf", "$(^Bonus)", "macro, not a knob", "set at big.conf:2", "Bonus = 70", "goes into RANK"),
            ("worker.conf", "^START =", "set at common.conf:3, extended at worker.conf:7", "needs no restart"),
            ("common.conf", "^Bonus", "the value on this line is overridden"),
            ("common.conf", "< ^Memory", "(integer, MiB)", "In START it comes from the slot's ad (MY)"),
            ("common.conf", "^RequestMemory", "In START it comes from the job's ad (TARGET)"),
            ("cm.conf", "^RemoteUserPrio", "the negotiator adds it"),
            ("cm.conf", "^HasTape", "STARTD_ATTRS puts it in the slot's ad on worker", "worker.conf:3"),
            ("worker.conf", "^Lab", "In RANK it is looked for in the slot's ad (MY) and then in the job", "ap.conf:5"),
            ("worker.conf", "^ifThenElse", "function of 3 arguments"),
            ("worker.conf", "^use", "use POLICY : LIMIT_JOB_RUNTIMES", "MAX_JOB_RUNTIME = 3600", "PREEMPT = "),
            ("worker.conf", "^Limit_Job", "On worker it sets"),
            ("worker.conf", "^include :", "reads extra/site.inc"),
            ("worker.conf", "^probe", "never run"),
            ("ap.conf", "$(^lab)", "macro of this transform", 'lab = "optics"'),
            ("ap.conf", "MY.^RequestCpus", "job attribute"),
        ]:
            text = self.hover(name, marked)
            for part in expected:
                self.assertIn(part, text, marked)
        self.assertEqual(self.hover("worker.conf", '"Mem^ory"'), "")
        self.assertEqual(self.hover("extra/site.inc", "/di^sk"), "")

    def test_a_transform_is_shown_as_it_is_run(self) -> None:
        self.start({"a.conf": "use ROLE : Submit\nJOB_TRANSFORM_NAMES = A, B, C\nLim = 5\nJOB_TRANSFORM_A @=end\n"
                              "Lim = 7\nSET Foo $(Lim) + $(MY.Bar)\n@end\nJOB_TRANSFORM_B = SET Baz $(Lim)\n"
                              "JOB_TRANSFORM_C = [ set_Old = $(Lim) ]\n"})
        self.edit("a.conf")
        self.assertIn("SET Foo $(Lim) + $(MY.Bar)", self.hover("a.conf", "^JOB_TRANSFORM_A"))
        self.assertIn("set_Old = 5", self.hover("a.conf", "^JOB_TRANSFORM_C"))
        self.assertIn("goes into JOB_TRANSFORM_B", self.hover("a.conf", "^Lim = 5"))
        self.assertNotIn("JOB_TRANSFORM_A", self.hover("a.conf", "^Lim = 5"))

    def test_a_macro_that_is_replaced_as_its_line_is_read(self) -> None:
        self.start({"a.conf": "use ROLE : Execute\nOn = 1\nB = $(On)\nif $(B)\nendif\nF = a.inc\ninclude : $(F)\n"
                              "F = $(F) 2\nif defined Late\nendif\nOn = 0\nF = b\nLate = 1\nC = $(B)\n",
                    "a.inc": "RANK = 1\n"})
        self.edit("a.conf")
        for marked, value, places in [("if $(^B)", "B = 1\n", "a.conf:3"), (": $(^F)", "F = a.inc\n", "a.conf:6"),
                                      ("$(^F) 2", "F = a.inc\n", "a.conf:6"), ("defined ^Late", "not set yet", ""),
                                      ("C = $(^B)", "B = 0\n", "a.conf:3")]:
            self.assertIn(value, self.hover("a.conf", marked))
            self.assertEqual(self.places("definition", "a.conf", marked), places.split())

    def test_a_file_or_a_line_that_is_not_read(self) -> None:
        self.start({"condor_config": "use ROLE : Execute\nLOCAL_CONFIG_DIR = /etc/condor/config.d\n",
                    "config.d/1.conf": "if false\nNUM_CPUS = 1\nelse\nNUM_CPUS = 2\nendif\n",
                    "config.d/1.conf.rpmsave": "NUM_CPUS = 9\n"})
        self.edit("config.d/1.conf")
        self.edit("config.d/1.conf.rpmsave")
        self.assertRegex(self.hover("config.d/1.conf.rpmsave", "^NUM"), "(?s)^No host reads this file.*In this file: ")
        self.assertIn("a branch that is not taken on", self.hover("config.d/1.conf", "^NUM_CPUS = 1"))
        self.assertRegex(self.hover("config.d/1.conf", "^NUM_CPUS = 2"), r"^\*\*NUM_CPUS")

    def test_a_command_of_the_shell_is_no_macro(self) -> None:
        self.start({"i.sh": "#!/bin/sh\ncat > /etc/condor/config.d/10.conf <<EOF\nuse ROLE : Execute\n"
                            "NUM_CPUS = $(nproc)\nRANK = \\$(NUM_CPUS)\nEOF\n"})
        self.edit("i.sh", language="sh")
        self.assertEqual(self.hover("i.sh", "^nproc"), "")
        self.assertIn("knob", self.hover("i.sh", "$(^NUM_CPUS)"))

    def test_a_submit_command_shows_the_first_job_that_it_affects(self) -> None:
        self.start({"j.sub": "executable = a\nrequest_memory = 50\nrequest_memory = 100\nqueue\n"
                             "request_memory = 200\nqueue\n"})
        self.edit("j.sub")
        self.assertNotIn("RequestMemory", self.hover("j.sub", "^request_memory = 50"))
        for size in (100, 200):
            self.assertIn(f"RequestMemory = {size}", self.hover("j.sub", f"^request_memory = {size}"))

    def test_a_knob_that_the_release_does_not_read(self) -> None:
        self.start({"a.conf": "use ROLE : Execute\nSTARTD_ENFORCE_DISK_LIMITS = True\n"}, "--condor-version", "9.0.0")
        self.edit("a.conf")
        self.assertIn("9.0.0 does not read; it came in", self.hover("a.conf", "^STARTD_EN"))

    def test_secrets_stay_hidden_as_they_are_typed(self) -> None:
        self.start({"a.conf": "use ROLE : Execute\n"})
        self.edit("a.conf")
        for secret in ("tr0ub4dor", "c0rrect-h0rse"):
            self.edit("a.conf", f"use ROLE : Execute\nPw = {secret}\nDB_PASSWORD = $(Pw)\nLogin = ann $(Pw)\n")
            self.assertIn("Login = ann <secret>", self.hover("a.conf", "^Login"))
            self.ask("documentSymbol", "a.conf", "^use")
            self.assertNotIn(secret, json.dumps(self.client.seen))

    def test_a_value_or_a_file_name_is_not_markup(self) -> None:
        self.start({"[a](b)*.conf": "use ROLE : Execute\nMotd @=end\n```\n![x](y)\n@end\n"})
        self.edit("[a](b)*.conf")
        text = self.hover("[a](b)*.conf", "^Motd")
        self.assertIn("````htcondor\nMotd @=end\n```\n![x](y)\n@end\n````", text)
        self.assertIn(r"\[a](b)\*.conf:2", text)


class Navigation(EditingTest):
    def test_definitions(self) -> None:
        self.start(POOL)
        for name, marked, expected in [
            ("worker.conf", "$(^Bonus)", ["common.conf:2"]),
            ("big.conf", "$(Bonus^)", ["big.conf:2"]),
            ("worker.conf", "defined ^Bonus", ["common.conf:2"]),
            ("worker.conf", "$(^START) ", ["common.conf:3"]),
            ("worker.conf", "$(^STARTD_ATTRS)", []),
            ("worker.conf", ") ^HasTape", ["worker.conf:3"]),
            ("worker.conf", "^site.inc", ["extra/site.inc:1"]),
            ("worker.conf", "^Lab", ["ap.conf:5"]),
            ("cm.conf", "^HasTape", ["worker.conf:3"]),
            ("ap.conf", "= ^Tag", ["ap.conf:3"]),
            ("ap.conf", "$(^lab)", ["ap.conf:4"]),
            ("ap.conf", "$(^Bonus)", ["common.conf:2"]),
        ]:
            self.edit(name)
            self.assertEqual(self.places("definition", name, marked), expected, marked)

    def test_references(self) -> None:
        self.start(POOL)
        for name, marked, context, expected in [
            ("common.conf", "^Bonus", {}, ["ap.conf:6", "big.conf:4", "worker.conf:6", "worker.conf:8"]),
            ("ap.conf", "^JOB_TRANSFORM_Tag", EVERYWHERE, ["ap.conf:2", "ap.conf:3"]),
            ("ap.conf", "^lab =", {}, ["ap.conf:5"]),
            ("ap.conf", "SET ^Lab", {}, ["worker.conf:5"]),
            ("worker.conf", "^site.inc", {}, ["worker.conf:13"]),
        ]:
            self.edit(name)
            self.assertEqual(self.places("references", name, marked, context=context), expected, marked)

    def test_references_to_an_attribute_include_the_macro_behind_it(self) -> None:
        self.start(POOL)
        self.edit("cm.conf")
        self.assertEqual(self.places("references", "cm.conf", "^HasTape", context=EVERYWHERE),
                         ["cm.conf:2", "worker.conf:3", "worker.conf:4", "worker.conf:7"])

    def test_an_item_to_choose_from_is_no_reference(self) -> None:
        self.start({"a.conf": "use ROLE : Execute\nB = 0\nC = $CHOICE(B,a,c)\nD = $CHOICE(0,a,b)\n"
                              "E = $CHOICE(0,B)\nF = $RANDOM_CHOICE(b,c)\n"})
        self.edit("a.conf")
        self.assertEqual(self.places("references", "a.conf", "^B = 0", context=EVERYWHERE),
                         ["a.conf:2", "a.conf:3", "a.conf:5"])

    def test_the_outline(self) -> None:
        def names(symbols: list[Any]) -> list[Any]:
            return [(one["name"], names(one["children"])) if one["children"] else one["name"] for one in symbols]

        self.start(POOL)
        self.edit("worker.conf")
        symbols = self.ask("documentSymbol", "worker.conf", "^use")
        self.assertEqual(names(symbols), [
            "DAEMON_LIST", "use POLICY : Limit_Job_Runtimes(3600)", "HasTape", "STARTD_ATTRS", "IsOurs", "RANK",
            "START", ("if defined Bonus", ["NUM_CPUS"]), ("else", ["NUM_CPUS"]), "include : /etc/condor/extra/site.inc",
            "include command : probe"])
        self.assertEqual(self.text_at("worker.conf", symbols[7]["range"]), "if defined Bonus\n  NUM_CPUS = 8")


class Completion(EditingTest):
    def offered(self, name: str, text: str, language: str = "htcondor") -> set[str]:
        """At the ^ of the text."""
        self.edit(name, text.replace("^", ""), language)
        return {item["label"] for item in self.ask("completion", name, text)["items"]}

    def test_what_fits_each_place(self) -> None:
        self.start(POOL)
        cases: list[tuple[str, set[str], set[str]]] = [
            ("preempt^", {"PREEMPT", "PREEMPTION_RANK"}, {"START"}),
            ("STARTD.max^", {"MaxJobRetirementTime"}, {"use"}),
            ("SLOT_TYPE_12^", {"SLOT_TYPE_12_PARTITIONABLE"}, set()),
            ("JOB_TRANSFORM^", {"JOB_TRANSFORM_<name>", "JOB_TRANSFORM_NAMES"}, set()),
            ("RANK = $(^", {"Bonus", "IsOurs", "HOUR", "DETECTED_CPUS"}, {"KeyboardIdle", "JOB_TRANSFORM_<name>"}),
            ("use ^", {"ROLE", "POLICY"}, {"Execute"}),
            ("use role : Submit, ^", {"Execute"}, {"Desktop"}),
            ("START = True && \\\n  ^", {"KeyboardIdle", "RequestCpus", "HasTape", "Lab", "regexp"}, {"NUM_CPUS"}),
            ("START = TARGET.^", {"RequestCpus"}, {"KeyboardIdle", "regexp"}),
            ("DAEMON_LIST = MASTER, ^", {"STARTD"}, {"Memory"}),
            ("STARTD_ATTRS = ^", {"HasTape"}, {"RANK"}),
            ("JOB_TRANSFORM_A @=end\n EV^\n@end", {"EVALSET"}, {"EVENT_LOG"}),
            ("JOB_TRANSFORM_A @=end\n SET A ^\n@end", {"Owner", "strcat"}, {"KeyboardIdle"}),
            ("# condor-policy: ignore knob-t^", {"knob-typo"}, {"syntax"}),
        ]
        for typed, present, absent in cases:
            offered = self.offered("worker.conf", POOL["worker.conf"] + typed + "\n")
            self.assertEqual((present - offered, absent & offered), (set(), set()), typed)
        for typed in ("# about ^", 'START = Owner == "^', "SPOOL = /^", "include : ^"):
            self.assertEqual(self.offered("worker.conf", POOL["worker.conf"] + typed + "\n"), set(), typed)

    def test_knobs_are_those_of_the_release(self) -> None:
        self.start({"a.conf": "use ROLE : Execute\n", ".condor-policy.yaml": "condor_version: 9.0.0\n"})
        self.assertNotIn("STARTD_ENFORCE_DISK_LIMITS", self.offered("a.conf", "use ROLE : Execute\nSTARTD_E^"))
        self.edit(".condor-policy.yaml", "condor_version: 24.0.1\n", "yaml")
        self.assertIn("STARTD_ENFORCE_DISK_LIMITS", self.offered("a.conf", "use ROLE : Execute\nSTARTD_E^"))

    def test_the_typed_part_is_replaced(self) -> None:
        self.start({"a.conf": 'use ROLE : Execute\r\nSTART = Owner != "😀" && keyboardi\r\n'})
        self.edit("a.conf")
        edit = self.ask("completion", "a.conf", "keyboardi^")["items"][0]["textEdit"]
        self.assertEqual((self.text_at("a.conf", edit["range"]), edit["newText"]), ("keyboardi", "KeyboardIdle"))

    def test_only_the_block_of_another_kind_of_file(self) -> None:
        self.start(ANSIBLE)
        self.assertIn("SUSPEND", self.offered(TASKS, ANSIBLE[TASKS] + "      SUSP^\n", "yaml"))
        self.assertIn("Bonus", self.offered(TASKS, ANSIBLE[TASKS] + "      START = $(^\n"))
        self.assertEqual(self.offered(TASKS, ANSIBLE[TASKS] + "    mo^: 1\n"), set())


class Repositories(EditingTest):
    def test_a_variable_of_a_template(self) -> None:
        self.start(ANSIBLE)
        self.edit(TEMPLATE, language="jinja")
        text = self.hover(TEMPLATE, "^condor_cpus")
        self.assertRegex(text, r"(?s)large: from condor_cpus at group_vars/large.yml:1.*64.*small: .*main.yml:1.*8")
        definitions = ["group_vars/large.yml:1", "roles/condor/defaults/main.yml:1"]
        self.assertEqual(sorted(self.places("definition", TEMPLATE, "^condor_cpus")), definitions)
        self.assertEqual(self.places("definition", TEMPLATE, "^condor_ranked"), ["roles/condor/defaults/main.yml:2"])
        self.edit("group_vars/large.yml", "condor_cpus: 128\n", "yaml")
        self.assertIn("NUM_CPUS = 128", self.hover(TEMPLATE, "^NUM_CPUS"))
        self.assertEqual(self.places("references", "group_vars/large.yml", "^condor_cpus", context=EVERYWHERE),
                         [*definitions, f"{TEMPLATE}:2"])

    def test_a_variable_that_the_template_sets(self) -> None:
        self.start(ANSIBLE | {TEMPLATE: "use ROLE : Execute\n{% for condor_cpus in [1] %}\nA = {{ condor_cpus }}\n"
                                        "{% endfor %}\nB = {{ condor_cpus }}\n{%- set condor_ranked = 3 %}\n"
                                        "\nC = {{ condor_ranked }}\n"})
        self.edit(TEMPLATE)
        self.assertEqual(self.places("definition", TEMPLATE, "A = {{ ^condor"), [f"{TEMPLATE}:2"])
        self.assertEqual(self.places("definition", TEMPLATE, "C = {{ ^condor"), [f"{TEMPLATE}:6"])
        self.assertIn("group_vars/large.yml:1", self.places("definition", TEMPLATE, "B = {{ ^condor"))
        self.assertEqual(self.places("references", TEMPLATE, "A = {{ ^condor", context=EVERYWHERE),
                         [f"{TEMPLATE}:2", f"{TEMPLATE}:3"])

    def test_a_block_in_yaml(self) -> None:
        self.start(ANSIBLE)
        self.edit(TASKS, language="yaml")
        self.assertEqual(self.text_at(TASKS, self.found(TASKS, "knob-typo")["range"]), "PREEEMPT")
        self.assertEqual(self.places("definition", TASKS, "^Bonus"), [f"{TEMPLATE}:4"])
        self.apply(self.actions(TASKS, "^PREEEMPT")["Ignore knob-typo here"])
        self.assertIn("|\n      # condor-policy: ignore knob-typo\n      PREEEMPT", self.texts[TASKS])
        self.assertNotIn("knob-typo", self.codes(TASKS))

    def test_a_submit_file(self) -> None:
        self.start({"job.sub": SUBMIT})
        self.edit("job.sub")
        self.assertIn("RequestMemory = 2 * 1024", self.hover("job.sub", "^request_memory"))
        self.assertIn("In requirements it comes from the slot's ad (TARGET)", self.hover("job.sub", "^Cpus"))
        self.assertEqual(self.places("definition", "job.sub", "$(^gigs)"), ["job.sub:2"])
        self.assertEqual(self.places("definition", "job.sub", "$(^name)"), ["job.sub:6"])
        self.assertEqual([one["name"] for one in self.ask("documentSymbol", "job.sub", "^gigs")][-2:],
                         ["arguments", "queue name in (a, b)"])
        self.edit("job.sub", "request_c\n" + SUBMIT)
        self.assertIn("request_cpus", [item["label"] for item in self.ask("completion", "job.sub", "_c^")["items"]])


class CodeActions(EditingTest):
    def test_a_fix_and_a_comment(self) -> None:
        self.start(EXAMPLE_POOL)
        self.edit("worker.conf")
        self.assertEqual(self.actions("worker.conf", "^CONDOR_HOST"), {})
        actions = self.actions("worker.conf", "= ^False")
        self.assertEqual(list(actions), ["Fix (safe): write PREEMPT_VANILLA", "Ignore knob-typo here"])
        for action in actions.values():
            self.assertEqual(action["diagnostics"], [self.found("worker.conf", "knob-typo")])
            self.apply(action)
            self.assertNotIn("knob-typo", self.codes("worker.conf"))
            self.edit("worker.conf", EXAMPLE_POOL["worker.conf"])
        only = {"only": ["source.fixAll"]}
        self.assertEqual(self.ask("codeAction", "worker.conf", "^PREEEMPT", context=only), [])

    def test_a_fix_that_would_widen_access_is_not_made(self) -> None:
        self.start({"a.conf": "use ROLE : Submit\nALLOW_ADMINISTRATER = *\n"})
        self.edit("a.conf")
        [(title, fix), _] = self.actions("a.conf", "^ALLOW").items()
        self.assertIn("it would widen access", title)
        self.assertEqual(("disabled" in fix, "edit" in fix), (True, False))

    def test_no_comment_is_offered_for_a_byte_order_mark(self) -> None:
        self.start({"a.conf": "\ufeffuse ROLE : Execute\n"})
        self.edit("a.conf")
        self.found("a.conf", "syntax-error")
        self.assertEqual([title[:3] for title in self.actions("a.conf", "^use")], ["Fix"])

    def test_no_comment_is_offered_where_it_would_not_reach_the_config(self) -> None:
        self.start({"Dockerfile": "FROM htcondor/execute\nRUN echo 'PREEEMPT = False' > /etc/condor/config.d/50-a\n"})
        self.edit("Dockerfile", language="dockerfile")
        self.found("Dockerfile", "knob-typo")
        self.assertEqual([title[:3] for title in self.actions("Dockerfile", "^PREEEMPT")], ["Fix"])
