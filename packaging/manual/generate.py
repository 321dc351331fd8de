"""generate.py FOLDER [EMULATOR...] PROGRAM writes the program's man page and completion scripts."""
import sys
from pathlib import Path

import completion
import help_text
import man_page


def fill(template: str, values: dict[str, str]) -> str:
    text = (Path(__file__).parent / template).read_text(encoding="utf-8")
    for name, value in values.items():
        text = text.replace(f"@{name}@", value)
    return text


def main() -> None:
    folder, *command_line = sys.argv[1:]
    program = help_text.read_program(command_line)
    files = {"1": fill(f"{program.name}.1.in", man_page.sections(program)),
             "bash": fill("completion.bash.in", completion.bash_tables(program)),
             "zsh": completion.zsh_script(program),
             "fish": completion.fish_script(program)}
    for extension, text in files.items():
        Path(folder, f"{program.name}.{extension}").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
