"""Prints the registers that each shader takes, and fails if any is over its budget.

usage: check_registers.py BUDGETS FOLDER SHADER...
FOLDER holds what compile_shaders printed, in a file for each compiler. scripts/test-shaders runs both.
"""
import re
import sys
from pathlib import Path

# Scratch is the memory that holds spilled registers, and arrays that do not fit registers.
AMD_REPORT = re.compile(r"VGPRS: (?P<registers>\d+) .* Scratch: (?P<scratch>\d+) .*\(CS, ")
NVIDIA_REPORT = re.compile(r"type: 5, local: (?P<scratch>\d+), .* gpr: (?P<registers>\d+),")
COMPILERS = {"ACO": ("AMD", AMD_REPORT), "LLVM": ("AMD", AMD_REPORT), "nouveau": ("NVIDIA", NVIDIA_REPORT)}
COLUMNS = ("AMD", "NVIDIA", "scratch")
ROW = "{:32}{:>6}{:>6}{:>8}{:>10}{:>8}{:>10}{:>8}"


def read_budgets(path):
    rows = (line.partition("#")[0].split() for line in path.read_text().splitlines())
    return {row[0]: dict(zip(COLUMNS, map(int, row[1:]), strict=True)) for row in rows if row}


def read_reports(path, pattern):
    """Maps each shader's name to its registers and its bytes of scratch."""
    reports = {}
    for line in path.read_text().splitlines():
        if match := pattern.search(line):
            name = Path(line.partition("\t")[0]).stem
            reports.setdefault(name, (int(match["registers"]), int(match["scratch"])))
    return reports


def problems_of(name, budget, reports):
    if not budget:
        yield f"{name} has no budget"
    for compiler, (vendor, _) in COMPILERS.items():
        registers, scratch = reports[compiler].get(name, (0, 0))
        if registers == 0:
            yield f"{compiler} reported no registers for {name}"
        if budget and registers > budget[vendor]:
            yield f"{name} takes {registers} registers with {compiler}; its budget is {budget[vendor]}"
        if budget and scratch > budget["scratch"]:
            yield f"{name} takes {scratch} scratch bytes with {compiler}; its budget is {budget['scratch']}"


def row_of(name, budget, reports):
    aco, llvm, nouveau = (reports[compiler].get(name, ("-", 0)) for compiler in COMPILERS)
    amd, nvidia, scratch = (budget.get(column, "-") for column in COLUMNS)
    most_scratch = max(aco[1], llvm[1], nouveau[1])
    return ROW.format(name, aco[0], llvm[0], amd, nouveau[0], nvidia, most_scratch, scratch)


def main(budgets_path, folder, *shaders):
    budgets = read_budgets(Path(budgets_path))
    reports = {name: read_reports(Path(folder, name), pattern) for name, (_, pattern) in COMPILERS.items()}
    names = sorted(Path(shader).stem for shader in shaders)
    problems = [f"{name} has a budget, but is no shader" for name in budgets if name not in names]
    print(f"{'Vector registers':32}{'AMD RX 6800':>20}{'NVIDIA Turing':>18}{'Scratch bytes':>18}")
    print(ROW.format("", "ACO", "LLVM", "budget", "nouveau", "budget", "most", "budget"))
    for name in names:
        print(row_of(name, budgets.get(name, {}), reports))
        problems += problems_of(name, budgets.get(name), reports)
    if problems:
        sys.exit("\n".join([*problems, f"The budgets are in {budgets_path}."]))


if __name__ == "__main__":
    main(*sys.argv[1:])
