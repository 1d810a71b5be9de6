"""Drives Neovim, headless, with the set-up that the manual gives. TEST_NVIM names another release to try."""
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from editing import ROOT


class Neovim(unittest.TestCase):
    def test_a_session(self) -> None:
        [setup] = re.findall(r"^```lua\n(.*?)^```", (ROOT / "docs/editors.md").read_text(), re.M | re.S)
        with tempfile.TemporaryDirectory() as temporary:
            home, pool = Path(temporary), Path(temporary) / "pool"
            (home / "init.lua").write_text(setup)
            shutil.copytree(ROOT / "testdata/example-pool", pool)
            (pool / "common.conf").write_text("UID_DOMAIN = example.org\nUrgent = 70\n")
            (pool / "nginx.conf").write_text("server {\n  listen 80;\n}\n")
            (pool / "compose.yaml").write_text("# Nothing of HTCondor's yet.\n")
            worker = (pool / "worker.conf").read_text().replace("Alert", "Älert😀", 2).replace("IsÄlert😀", "IsAlert")
            worker = worker.replace('")\n', '") * $(Urgent)\n').replace("\n", "\r\n")
            (pool / "worker.conf").write_bytes(worker.encode())
            environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
            program = os.environ.get("TEST_NVIM", "nvim")
            done = subprocess.run([program, "--headless", "-n", "-i", "NONE", "-u", home / "init.lua",
                                   "worker.conf", "-S", ROOT / "editor/tests/neovim_session.lua"],
                                  cwd=pool, env=environment | {"HOME": str(home)}, stdin=subprocess.DEVNULL,
                                  capture_output=True, text=True, timeout=600, check=False)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertNotRegex(done.stderr, "Error|deprecated")
            self.assertEqual((pool / "worker.conf").read_bytes().decode(), worker.replace("PREEEMPT", "PREEMPT"))
