"""Reads what --help prints: paragraphs, usage lines, and indented terms with their meanings."""
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

# A line that is indented further than this goes on with the meaning above it.
TERM_INDENT = 2


@dataclass
class Entry:
    """A term and its meaning, or without a term a paragraph."""
    term: str
    text: str


@dataclass
class Option:
    name: str
    letter: str = ""
    meaning: str = ""
    value: str = ""  # its placeholder, such as DIR, or its choices, such as y|z
    attached: list[str] = field(default_factory=list)  # values that may follow an equals sign, and only that

    @property
    def choices(self) -> list[str]:
        return self.value.split("|") if "|" in self.value else []

    @property
    def items(self) -> list[str]:
        """The words of a value such as a,b,c, any of which may be given with commas between them."""
        return self.value.split(",") if "," in self.value and self.value.islower() else []


@dataclass
class Help:
    summary: str = ""
    usages: list[Entry] = field(default_factory=list)
    body: list[Entry] = field(default_factory=list)


@dataclass
class Command:
    name: str  # empty for the program without a subcommand
    purpose: str
    help: Help
    options: list[Option]
    takes_files: bool

    @property
    def first_words(self) -> list[str]:
        """The choices for its first operand, if its usage lists them as a|b."""
        listed = re.search(rf" {self.name} (\w+(?:\|\w+)+) ", self.help.usages[0].term)
        return listed[1].split("|") if listed else []


@dataclass
class Program:
    name: str
    version: str
    main: Command
    subcommands: list[Command]


def split_columns(line: str) -> Entry:
    term, *meaning = re.split(r" {2,}", line.strip())
    return Entry(term, " ".join(meaning))


def parse_block(block: str) -> list[Entry]:
    entries: list[Entry] = []
    for line in block.splitlines():
        indent = len(line) - len(line.lstrip())
        if indent > TERM_INDENT or (indent == 0 and entries and not entries[-1].term):
            entries[-1].text = f"{entries[-1].text} {line.strip()}".strip()
        elif indent == 0:
            entries.append(Entry("", line))
        else:
            entries.append(split_columns(line))
    return entries


def parse_help(text: str) -> Help:
    summary, usage, *blocks = text.strip().split("\n\n")
    if not usage.startswith("usage: "):
        raise ValueError(f"the second paragraph of this help is not its usage:\n{text}")
    return Help(" ".join(summary.split()),
                [split_columns(line) for line in usage.removeprefix("usage:").splitlines()],
                [entry for block in blocks for entry in parse_block(block)])


def options_of(parsed: Help) -> list[Option]:
    options: dict[str, Option] = {}
    for entry in parsed.body:
        if match := re.fullmatch(r"(?:-(\w), )?--([\w-]+)(?:=(\S+)| (\S+))?", entry.term):
            letter, name, attached, value = match.groups("")
            option = options.setdefault(name, Option(name, letter, entry.text, value))
            option.attached += [attached] if attached else []
    return list(options.values())


def read_program(command_line: list[str]) -> Program:
    def output(*arguments: str) -> str:
        return subprocess.check_output([*command_line, *arguments], encoding="utf-8")

    def command(name: str, usage: Entry, parsed: Help) -> Command:
        return Command(name, usage.text, parsed, options_of(parsed), bool(re.search(" [A-Z]", usage.term)))

    main = parse_help(output("--help"))
    names = [(usage.term.split()[1], usage) for usage in main.usages]
    return Program(Path(command_line[-1]).name, output("--version").split()[-1],
                   command("", main.usages[0], main),
                   [command(name, usage, parse_help(output(name, "--help")))
                    for name, usage in names if name.islower()])
