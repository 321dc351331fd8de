"""Asks real shells what they offer at the end of a line, with only an install's folders to find it in."""
import os
import pty
import re
import select
import subprocess

from tools import run

PATIENCE_SECONDS = 60


class Terminal:
    """An interactive shell, in which Tab prints the candidates between marks."""

    def __init__(self, command, folder, env):
        self.keyboard, terminal = pty.openpty()
        self.process = subprocess.Popen(["setsid", "--ctty", *command], env={**env, "TERM": "dumb"},
                                        cwd=folder, stdin=terminal, stdout=terminal, stderr=terminal)
        os.close(terminal)
        self.read_until("<ready>")

    def read_until(self, mark):
        shown = b""
        while mark.encode() not in shown:
            if not select.select([self.keyboard], [], [], PATIENCE_SECONDS)[0]:
                raise AssertionError(f"the shell did not print {mark}, but {shown}")
            shown += os.read(self.keyboard, 65536)
        return shown.decode()

    def offers(self, line):
        os.write(self.keyboard, f"{line}\t".encode())
        shown = self.read_until("<done>")
        os.write(self.keyboard, b"\x15")  # Ctrl-U clears the line
        return set(re.findall("<offer>(.+?)</offer>", shown))

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)


class Bash(Terminal):
    STARTUP = r"""
        PS1='<ready>'
        source /usr/share/bash-completion/bash_completion
        report() {
            "_$1" "$@"
            printf '<offer>%s</offer>\n' "${COMPREPLY[@]}"
            echo '<done>'
            COMPREPLY=()
        }
        for name in voxelizer viewer; do
            __load_completion $name
            [[ $(complete -p $name) == *"-F _$name "* ]] && complete -F report $name
        done
    """

    def __init__(self, prefix, folder, env):
        startup = env["HOME"] / "bashrc"
        startup.write_text(self.STARTUP)
        super().__init__(["bash", "--rcfile", startup], folder, {**env, "XDG_DATA_DIRS": prefix / "share"})


class Zsh(Terminal):
    STARTUP = r"""
        PS1='<ready>'
        bindkey -e
        fpath=($PREFIX/share/zsh/site-functions $fpath)
        autoload -U compinit && compinit -u -D
        compadd() {
            if (( ! ${@[(I)-[ADO]]} )); then
                local -a matches
                builtin compadd -O matches "$@"
                printf '<offer>%s</offer>\n' $matches >/dev/tty
            fi
            builtin compadd "$@"
        }
        report() {
            _main_complete
            compstate[insert]= compstate[list]=
            echo '<done>' >/dev/tty
        }
        zle -C report complete-word report
        bindkey '^I' report
    """

    def __init__(self, prefix, folder, env):
        (env["HOME"] / ".zshrc").write_text(self.STARTUP)
        super().__init__(["zsh", "--no-globalrcs"], folder, {**env, "PREFIX": prefix})


class Fish:
    def __init__(self, prefix, folder, env):
        self.options = {"cwd": folder, "env": {**env, "XDG_DATA_DIRS": prefix / "share"}}

    def offers(self, line):
        listing = run("fish", "--command", "complete --do-complete $argv[1]", line, **self.options)
        return {row.split("\t")[0] for row in listing.splitlines()}
