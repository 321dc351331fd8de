"""The parts of a man page that come from --help, in roff."""
import re

from help_text import Entry, Program


def escape(text: str) -> str:
    """Keeps the characters that roff would make typographic, so that they can be searched for and pasted."""
    for plain, escaped in [("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("^", r"\(ha"), ('"', r"\(dq")]:
        text = text.replace(plain, escaped)
    return r"\&" + text if text.startswith(".") else text


def syntax(text: str) -> str:
    """Placeholders are in italics, and what is typed as it stands is bold."""
    def styled(word: str) -> str:
        if not re.search(r"\w", word):
            return escape(word)
        font = "I" if word[0].isupper() or word == "options" else "B"
        return rf"\f{font}{escape(word)}\fR"

    return "".join(map(styled, re.split(r"([][ |=,]+)", text)))


def entry_lines(entry: Entry, has_headings: bool) -> list[str]:
    if entry.term and entry.text:
        return [".TP", syntax(entry.term), escape(entry.text)]
    if entry.term:
        return [".RS", syntax(entry.term), ".RE"]
    if entry.text.startswith("example: "):
        return [".PP", "Example:", ".RS", syntax(entry.text.removeprefix("example: ")), ".RE"]
    text = escape(entry.text[0].upper() + entry.text[1:])
    is_heading = has_headings and text.endswith(":") and " " not in text.split(",")[0]
    return [f".SS {text.removesuffix(':')}"] if is_heading else [".PP", text]


def body(entries: list[Entry], has_headings: bool = False) -> list[str]:
    return [line for entry in entries for line in entry_lines(entry, has_headings)]


def sections(program: Program) -> dict[str, str]:
    main = program.main.help
    commands = body([Entry(command.name, command.purpose) for command in program.subcommands])
    for command in program.subcommands:
        commands += [f".SS {escape(usage.term)}" for usage in command.help.usages]
        commands += [escape(command.help.summary), *body(command.help.body)]
    return {"VERSION": program.version,
            "SYNOPSIS": "\n.br\n".join(syntax(usage.term) for usage in main.usages),
            "SUMMARY": escape(main.summary),
            "OPTIONS": "\n".join(body(main.body, has_headings=True)),
            "COMMANDS": "\n".join(commands)}
