"""Completion scripts for bash, zsh and fish."""
import re
import shlex

from help_text import Command, Option, Program


def takes_folder(option: Option) -> bool:
    return option.value == "DIR"


def takes_file(option: Option) -> bool:
    return bool(re.search("FILE|IMAGE|MODEL|OUT", option.value))


def brief(meaning: str) -> str:
    return re.split(r";| \(default|^\(default", meaning)[0]


def bash_words(command: Command) -> str:
    return " ".join(f"--{option.name}" for option in command.options)


def bash_value(option: Option) -> str:
    if takes_folder(option):
        return "_filedir -d"
    if takes_file(option):
        return "_filedir"
    if option.items:
        return f"choices=$(compgen -P \"${{cur%\"${{cur##*,}}\"}}\" -W '{' '.join(option.items)}')"
    return f"choices='{' '.join(option.choices or option.attached)}'"


def bash_tables(program: Program) -> dict[str, str]:
    commands = [*program.subcommands, program.main]
    options = {option.name: option for command in commands for option in command.options}
    return {
        "NAME": program.name,
        "SUBCOMMANDS": " ".join(command.name for command in program.subcommands),
        "COMMAND_CASES": "\n".join(
            f"    {command.name or '*'}) options='{bash_words(command)}' "
            f"first_words='{' '.join(command.first_words)}' "
            f"takes_files={str(command.takes_files).lower()} ;;" for command in commands),
        "VALUE_OPTIONS": " ".join(f"--{name}" for name, option in options.items() if option.value),
        "VALUE_CASES": "\n".join(f"        --{name}) {bash_value(option)} ;;"
                                 for name, option in options.items() if option.value or option.attached)}


def zsh_specifications(option: Option) -> list[str]:
    meaning = re.sub(r"([][:\\])", r"\\\1", brief(option.meaning))
    meaning = f"[{meaning}]" if meaning else ""
    if option.attached:
        return [f"--{option.name}=-{meaning}::kind:({' '.join(option.attached)})"]
    if not option.value:
        return [f"--{option.name}{meaning}", *([f"-{option.letter}{meaning}"] if option.letter else [])]
    action = f"({' '.join(option.choices)})" if option.choices else " "
    action = "_files -/" if takes_folder(option) else "_files" if takes_file(option) else action
    action = f"_sequence compadd - {' '.join(option.items)}" if option.items else action
    repeats = "*" if option.items or option.meaning.endswith("may be repeated") else ""
    return [f"{repeats}--{option.name}={meaning}:{option.value}:{action}"]


def zsh_case(command: Command, operands: list[str]) -> str:
    specifications = [text for option in command.options for text in zsh_specifications(option)]
    specifications += operands
    specifications += [f"2:kind:({' '.join(command.first_words)})"] if command.first_words else []
    specifications += ["*:file:_files"] if command.takes_files else []
    call = " \\\n        ".join(["_arguments -S", *map(shlex.quote, specifications)])
    return f"{command.name or '*'})\n    {call}\n    ;;\n"


def zsh_script(program: Program) -> str:
    names = " ".join(shlex.quote(f"{command.name}:{command.purpose}") for command in program.subcommands)
    first = ["1: :{_describe command subcommands; _files}"] if program.subcommands else []
    return (f"#compdef {program.name}\n\n"
            f"local -a subcommands=({names})\n"
            "local -a known=(${subcommands%%:*}) typed=(${words[2,CURRENT-1]})\n"
            "case ${${typed:*known}[1]} in\n"
            + "".join(zsh_case(command, ["1:command:"]) for command in program.subcommands)
            + zsh_case(program.main, first) + "esac\n")


def fish_rule(option: Option) -> list[str]:
    rule = ["-l", option.name, *(["-s", option.letter] if option.letter else []), "-d", brief(option.meaning)]
    if option.attached:
        return [*rule, "-f", "-a", " ".join(option.attached)]
    if takes_folder(option):
        return [*rule, "-x", "-a", "(__fish_complete_directories)"]
    if takes_file(option):
        return [*rule, "-r", "-F"]
    if option.items:
        return [*rule, "-x", "-a", f"(__fish_append , {' '.join(option.items)})"]
    return [*rule, "-x", "-a", " ".join(option.choices)] if option.value else rule


def fish_script(program: Program) -> str:
    names = " ".join(command.name for command in program.subcommands)
    rules = [["-n", "__fish_use_subcommand", "-a", command.name, "-d", command.purpose]
             for command in program.subcommands]
    for command in [program.main, *program.subcommands]:
        seen = f"__fish_seen_subcommand_from {command.name or names}"
        condition = ["-n", seen if command.name else f"not {seen}"] if names else []
        rules += [condition + fish_rule(option) for option in command.options]
        if words := " ".join(command.first_words):
            rules.append(["-n", f"{seen}; and not __fish_seen_subcommand_from {words}", "-f", "-a", words])
        rules += [] if command.takes_files else [[*condition, "-f"]]
    return "".join(shlex.join(["complete", "-c", program.name, *rule]) + "\n" for rule in rules)
