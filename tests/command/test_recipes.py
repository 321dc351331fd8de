"""The recipes' commands and code, as they stand in the manual."""
import os
import re
import subprocess
import sys

from harness import BIN, DEMO_MODEL, CommandTest


class Recipes(CommandTest):
    def test_each_runs_and_leaves_the_files_that_it_names(self):
        (self.folder / "models").symlink_to(DEMO_MODEL.parent)
        page = (DEMO_MODEL.parents[1] / "docs" / "recipes.md").read_text()
        blocks = re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
        self.assertEqual({language for language, _ in blocks}, {"sh", "python"})
        for language, code in blocks:
            with self.subTest(code):
                subprocess.run({"sh": ["sh", "-e"], "python": [sys.executable]}[language] + ["-c", code],
                               cwd=self.folder, env={**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"},
                               check=True, stdout=subprocess.DEVNULL)
                for name in re.findall(r" ([a-z]+\.[a-z]+)\b", code) if language == "sh" else []:
                    self.assertGreater((self.folder / name).stat().st_size, 0)
