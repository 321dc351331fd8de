"""The installed man pages, as man shows them."""
import re

from tools import BUILD, VERSION, ScratchTest, attempt, help_texts, install, options_in


def words(text):
    return re.findall(r"[\w-]+", text.lower())


class ManPages(ScratchTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix = install(BUILD, cls.common / "prefix")
        cls.programs = [cls.prefix / "bin" / name for name in ("voxelizer", "viewer")]

    def page(self, program):
        shown = attempt("man", "--warnings=w", "--manpath", self.prefix / "share/man", program.name,
                        env={"MANWIDTH": "80", "MANOPT": "", "MAN_KEEP_FORMATTING": ""})
        self.assertEqual((shown.returncode, shown.stderr), (0, ""))
        return shown.stdout

    def test_they_render_without_warnings_in_80_columns(self):
        for program in self.programs:
            page = self.page(program)
            self.assertIn(f"voxelizer {VERSION}", page)
            self.assertNotRegex(page, r"@[A-Z]+@|\\")
            self.assertLessEqual(max(map(len, page.splitlines())), 80)

    def test_each_option_has_an_entry_under_its_command(self):
        for program in self.programs:
            page = self.page(program)
            for name, text in help_texts(program).items():
                with self.subTest(program=program.name, command=name):
                    heading = f"   {program.name} {name} " if name else "OPTIONS"
                    section = re.search(rf"(?ms)^{heading}.*?(?=^(   {program.name} |[A-Z]))", page)[0]
                    entries = re.findall(r"(?m)^ +(?:-\w, )?(--[a-z-]+)", section)
                    self.assertLessEqual(options_in(text), set(entries))

    def test_no_word_of_the_help_is_lost(self):
        for program in self.programs:
            helped = words(" ".join(help_texts(program).values()).replace("usage:", ""))
            self.assertEqual(set(helped) - set(words(self.page(program))), set())

    def test_they_name_no_option_that_does_not_exist(self):
        for program in self.programs:
            known = options_in(" ".join(help_texts(program).values()))
            self.assertEqual(options_in(self.page(program)), known)
