"""The installed completion, in bash, zsh and fish."""
import os
import re

from shells import Bash, Fish, Terminal, Zsh
from tools import BUILD, ScratchTest, help_texts, install, options_in

FILES = {"castle.obj", "textures"}


class CompletionChecks:
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix = install(BUILD, cls.common / "prefix")
        cls.work, home = cls.common / "work", cls.common / "home"
        (cls.work / "textures").mkdir(parents=True)
        (cls.work / "castle.obj").touch()
        home.mkdir()
        cls.shell = cls.shell_type(cls.prefix, cls.work,
                                   {"HOME": home, "PATH": f"{cls.prefix}/bin:{os.environ['PATH']}"})
        if isinstance(cls.shell, Terminal):
            cls.addClassCleanup(cls.shell.close)

    def offers(self, line):
        """Shells differ in whether they repeat an option before its value, and mark what can go on."""
        return {word.rstrip("/= ").split("=")[-1] for word in self.shell.offers(line)}

    def helps(self):
        for program in ("voxelizer", "viewer"):
            for name, text in help_texts(self.prefix / "bin" / program).items():
                yield f"{program} {name}".strip(), text

    def test_each_command_offers_the_options_of_its_help(self):
        for command, text in self.helps():
            with self.subTest(command):
                offered = {word.split("=")[0] for word in self.shell.offers(f"{command} --")}
                self.assertEqual(offered, options_in(text) | {"--help"})

    def test_each_option_offers_the_choices_of_its_help(self):
        cases = [(f"{command} {option} ", set(choices.split("|"))) for command, text in self.helps()
                 for option, choices in re.findall(r"(--[a-z-]+) (\w+(?:\|\w+)+)", text)]
        self.assertIn(("viewer --view ", {"iso", "x", "y", "z"}), cases)
        for line, choices in cases:
            self.assertEqual(self.offers(line), choices, line)

    def test_subcommands_come_only_first(self):
        subcommands = set(help_texts(self.prefix / "bin/voxelizer")) - {""}
        self.assertIn("convert", subcommands)
        self.assertEqual(self.offers("voxelizer "), subcommands | FILES)
        self.assertEqual(self.offers("voxelizer conv"), {"convert"})
        self.assertEqual(self.offers("voxelizer castle.obj 64 "), FILES)

    def test_combine_takes_its_kind_before_its_files(self):
        self.assertEqual(self.offers("voxelizer combine "), {"union", "intersect", "subtract"})
        self.assertEqual(self.offers("voxelizer combine union "), FILES)

    def test_operands_are_files(self):
        for line in ("voxelizer cas", "voxelizer info cas", "voxelizer --solid cas", "viewer out.svo cas"):
            self.assertEqual(self.offers(line), {"castle.obj"}, line)
        self.assertEqual(self.offers("voxelizer devices ") & FILES, set())

    def test_values(self):
        for line, expected in [("voxelizer --solid=", {"centres", "enclosed"}),
                               ("voxelizer castle.obj 64 out.svo --fit=l", {"longest"}),
                               ("voxelizer --texture-dir ", {"textures"}),
                               ("voxelizer convert --palette ", FILES),
                               ("viewer --screenshot ", FILES),
                               ("voxelizer --threads ", set())]:
            self.assertEqual(self.offers(line), expected, line)

    def test_each_word_of_a_list(self):
        for line, expected in [("voxelizer --with ", {"normal", "metallic", "roughness", "emission",
                                                      "coverage", "distance"}),
                               ("voxelizer --with normal,ro", {"roughness"})]:
            self.assertEqual({word.rstrip(",").split(",")[-1] for word in self.offers(line)}, expected, line)

    def test_a_subcommand_may_follow_an_option(self):
        self.assertEqual(self.offers("voxelizer --threads 2 convert --le"), {"--level"})


class InBash(CompletionChecks, ScratchTest):
    shell_type = Bash


class InZsh(CompletionChecks, ScratchTest):
    shell_type = Zsh


class InFish(CompletionChecks, ScratchTest):
    shell_type = Fish
