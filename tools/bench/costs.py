#!/usr/bin/env python3
"""The time and the peak memory of every command, on small and large inputs. Prints Markdown.

usage: costs.py DATA [PATTERN]

DATA has the public sets (corpus/README.md). PATTERN is a regular expression that picks inputs by
their names in the table. The ridgez in PATH is measured, and so is the program that BASELINE names.
The Python module is measured too if that ridgez is in a build folder with the shared library.
"""
import functools
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, Optional

from PIL import Image

# An input's commands are repeated for their least times, until either of these is spent.
MOST_ROUNDS = 9
ROUND_SECONDS = 2
WRONG_USAGE = 2  # the exit status of a program that lacks a command or an option
CORES = sorted(os.sched_getaffinity(0))
SIX_SETS = [f"fvc{year}-db{number}" for year in (2002, 2004) for number in (1, 2, 3)]
TEST_FINGERS = re.compile(r"(10[6-9]|110|017_\d+)_\d+\.")

# It runs a statement, and prints its seconds.
PYTHON_TIMER = """
import glob, sys, time
from pathlib import Path
from ridgez import *
def fingers():
    found = {}
    for file in sorted(glob.glob("p/*")):
        found.setdefault(file.rpartition("_")[0], []).append(read(file))
    return found
def load(path):
    return Path(path).read_bytes()
start = time.process_time()
exec(sys.argv[1])
print(time.process_time() - start)
"""


class Step(NamedTuple):
    """A command. It runs in a folder that has its input, and what the earlier steps made."""

    command: str  # the words before a `|` name the row, and the rest are operands
    python: str = ""  # a statement that does the same
    output: str = ""  # a pattern for the files whose bytes are reported
    cores: int = 1


class Input(NamedTuple):
    """`fill` puts the input into a folder. For several sets, the times and bytes are added."""

    name: str
    fill: Callable[[Path, Path, str], None]  # it takes the data, the folder and the set
    steps: Sequence[Step]
    sets: Sequence[str] = ("crossmatch",)


@dataclass
class Cost:
    seconds: float = 0
    peak_bytes: int = 0
    result: float = 0  # the bytes of the output, or the MI


Costs = dict[int, Cost]  # by the index of the step


def test_prints(data: Path, kind: str, name: str) -> list[Path]:
    folder = data / ("bilevel/local" if kind == "pbm" else "grey") / name
    return sorted(path for path in folder.iterdir() if TEST_FINGERS.match(path.name))


def tiny(_: Path, folder: Path, __: str) -> None:
    (folder / "x").write_bytes(b"P4\n8 8\nUUUUUUUU")


def pair(kind: str) -> Callable[[Path, Path, str], None]:
    def fill(data: Path, folder: Path, name: str) -> None:
        for role, path in zip("xy", test_prints(data, kind, name)):
            shutil.copy(path, folder / role)
    return fill


def png_of_bytes(data: Path, folder: Path, name: str) -> None:
    Image.open(test_prints(data, "pbm", name)[0]).convert("L").save(folder / "x", "PNG")


def record(data: Path, folder: Path, _: str) -> None:
    shutil.copy(data / "records/nist-type-4-tpcard.an2", folder / "x")


def mosaic(kind: str, mode: str, side: int) -> Callable[[Path, Path, str], None]:
    """Makes x a square of different prints, and y a mate of the first."""
    def fill(data: Path, folder: Path, name: str) -> None:
        pair(kind)(data, folder, name)
        paths = (path for each in [name, *SIX_SETS] for path in test_prints(data, kind, each))
        page = Image.new(mode, (side, side), "white")
        left = top = bottom = 0
        while top < side:
            tile = Image.open(next(paths))
            page.paste(tile, (left, top))
            left, bottom = left + tile.width, max(bottom, top + tile.height)
            if left >= side:
                left, top = 0, bottom
        page.save(folder / "x", "PPM")
    return fill


def collection(kind: str) -> Callable[[Path, Path, str], None]:
    """Makes p/ a set's test fingers, x the grey original of the first, and y another print."""
    def fill(data: Path, folder: Path, name: str) -> None:
        (folder / "p").mkdir()
        for path in test_prints(data, kind, name):
            shutil.copy(path, folder / "p")
        shutil.copy(test_prints(data, "tif", name)[0], folder / "x")
        shutil.copy(test_prints(data, kind, "crossmatch")[0], folder / "y")
    return fill


def both_ways(options: str = "", arguments: str = "", cores: int = 1) -> list[Step]:
    """Compresses and decompresses x. Only a reference goes to the decoder too."""
    given, y = (options, arguments) if "--given" in options else ("", "")
    steps = [Step(f"compress {options} | -f -o x.rdz x", output="x.rdz", cores=cores,
                  python=f"Path('x.rdz').write_bytes(compress_file(load('x'), {arguments}))"),
             Step(f"decompress {given} | -f -o back x.rdz", cores=cores,
                  python=f"decompress_file(load('x.rdz'), {y})")]
    return steps if cores == 1 else [step._replace(python="") for step in steps]


def at_level(level: str) -> list[Step]:
    return both_ways(f"--level {level}", repr(level))


GIVEN = both_ways("--given y", "given=read('y')")
INSPECTING = [Step("test | x.rdz"), Step("info | x.rdz", "inspect('x.rdz')")]
CONVERT = Step("convert | --format png --out-dir out x")
ENTROPY = Step("entropy | x", "entropy(read('x'))")
BINARIZE = Step("binarize | -o x.pbm x", "binarize(read('x'))")
ANALYSING = [Step("omap | -o map.png x", "omap(read('x'))"),
             Step("align | x y", "align(read('x'), read('y'))")]
MI = Step("mi | --json x y", "mi(read('x'), read('y'))")
SINGLES = Step("compress | --out-dir single p/*", output="single/*")


def packing(path: str, python: str = "") -> Step:
    return Step(f"pack --parity 0 | a.rdza {path}", python, output="a.rdza")


def archiving(path: str) -> list[Step]:
    """Packs a file or a folder, and then runs each of the other commands on the archive."""
    names = f"glob.glob('{path}/*') or ['{path}']"
    return [packing(path, f"pack('a.rdza', {{name: name for name in {names}}}, parity=0)"),
            Step("test | a.rdza", "Archive('a.rdza').test()"),
            Step("test --quick | a.rdza", "Archive('a.rdza').test(quick=True)"),
            Step("list | a.rdza", "list(Archive('a.rdza'))"),
            Step("unpack | --out-dir out a.rdza"),
            Step("diff | a.rdza", "Archive('a.rdza').diff()"),
            Step("copy | a.rdza b.rdza", "copy('a.rdza', 'b.rdza')"),
            Step("add | b.rdza y", "add('b.rdza', {'y': 'y'})"),
            Step("remove | b.rdza y", "remove('b.rdza', 'y')")]


INPUTS = [
    Input("8x8 pixels", tiny, [at_level(level)[0] for level in ("fast", "default", "best")]),
    Input("A bi-level print", pair("pbm"),
          [*at_level("fast"), *at_level("best"), *GIVEN, *both_ways(), *INSPECTING, CONVERT,
           ENTROPY, *ANALYSING, MI, *archiving("x")]),
    Input("That print as an 8-bit PNG", png_of_bytes, both_ways()),
    Input("A grey print", pair("tif"),
          [*at_level("fast"), *GIVEN, *both_ways(), BINARIZE, ENTROPY, *ANALYSING, MI]),
    Input("A WSQ tenprint record", record, [*both_ways(), *both_ways(cores=2), CONVERT]),
    Input("A 16 Mpixel bi-level page", mosaic("pbm", "1", 4096),
          [*both_ways(), *both_ways(cores=2), *INSPECTING, CONVERT, ENTROPY, *ANALYSING]),
    Input("A 4 Mpixel grey card", mosaic("tif", "L", 2048),
          [*both_ways(), *both_ways(cores=2), BINARIZE, CONVERT, *ANALYSING]),
    Input("40 bi-level prints; x is grey", collection("pbm"),
          [Step("compress --given x | --out-dir given p/*"),
           Step("entropy --by-finger | p", "entropy_by_finger(fingers())"),
           Step("mi --by-finger | --json p", "mi_by_finger(fingers())"),
           Step("identify | --gallery p x", "identify(read('x'), 'p')")], SIX_SETS[:1]),
    Input("The archive set", collection("pbm"), [SINGLES, *archiving("p")], SIX_SETS),
    Input("The grey test fingers", collection("tif"), [SINGLES, packing("p")], SIX_SETS),
]


def stage_python_module(program: str, work: Path) -> bool:
    """Puts the module in `work`, over the library of the program's build folder if it has one."""
    library = Path(program).with_name(".libs") / "libridgez.so"
    if not library.exists() or not find_spec("numpy"):
        return False
    shutil.copytree(Path(__file__).resolve().parents[1] / "python/ridgez", work / "ridgez")
    (work / "ridgez/libridgez").symlink_to(library)
    return True


def arguments_of(program: str, step: Step, folder: Path) -> list[str]:
    command = step.command.replace("|", "")
    if "--parity 0" in command and not has_parity(program):
        command = command.replace("--parity 0", "")
    arguments = [program]
    for word in command.split():
        paths = sorted(folder.glob(word)) if "*" in word else [folder / word]
        arguments += [str(path.relative_to(folder)) for path in paths]
    return arguments


@functools.cache
def has_parity(program: str) -> bool:
    return b"--parity" in subprocess.check_output([program, "pack", "--help"])


def run_command(program: str, step: Step, folder: Path, takes_memory: bool) -> Optional[Cost]:
    """None if the program lacks the command.

    A child's peak includes what it inherits from Python, so GNU time starts the program for that.
    """
    peak = folder.parent / "peak"
    wrapper = ["time", "-f", "%M", "-o", str(peak)] if takes_memory else []
    arguments = wrapper + arguments_of(program, step, folder)
    cpu_start, wall_start = children_seconds(), time.perf_counter()
    done = subprocess.run(arguments, cwd=folder, capture_output=True)
    cpu, wall = children_seconds() - cpu_start, time.perf_counter() - wall_start
    if done.returncode == WRONG_USAGE:
        return None
    if done.returncode:
        sys.exit(f"costs.py: {' '.join(arguments)}: {done.stderr.decode()}")
    cost = Cost(cpu if step.cores == 1 else wall)
    if takes_memory:
        cost.peak_bytes = 1024 * int(peak.read_text())
    if step.output:
        cost.result = sum(path.stat().st_size for path in folder.glob(step.output))
    elif step.command.startswith("mi "):
        report = json.loads(done.stdout)
        cost.result = report.get("total", report)["mi"] or 0
    return cost


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_python(work: Path, step: Step, folder: Path, _: bool) -> Optional[Cost]:
    if not step.python:
        return None
    arguments = [sys.executable, "-B", "-c", PYTHON_TIMER, step.python]
    environment = {**os.environ, "PYTHONPATH": str(work)}
    return Cost(float(subprocess.check_output(arguments, cwd=folder, env=environment)))


def least_costs(measure: Callable[[Step, Path, bool], Optional[Cost]], steps: Sequence[Step],
                source: Path) -> Costs:
    """Runs the steps in order on a copy of `source`, and again for as long as there is time."""
    least: Costs = {}
    folder = source.with_name("run")
    end = time.perf_counter() + ROUND_SECONDS
    for round_number in range(MOST_ROUNDS):
        shutil.copytree(source, folder)
        for index, step in enumerate(steps):
            os.sched_setaffinity(0, CORES[:step.cores])
            cost = measure(step, folder, round_number == 0) if step.cores <= len(CORES) else None
            if cost:
                first = least.setdefault(index, cost)
                first.seconds = min(first.seconds, cost.seconds)
        shutil.rmtree(folder)
        if time.perf_counter() > end:
            break
    return least


def add_costs(totals: Costs, costs: Costs) -> None:
    for index, cost in costs.items():
        total = totals.setdefault(index, Cost())
        total.seconds += cost.seconds
        total.peak_bytes = max(total.peak_bytes, cost.peak_bytes)
        total.result += cost.result


def milliseconds(cost: Optional[Cost]) -> str:
    if not cost:
        return ""
    decimals = 1 if cost.seconds < 0.1 else 0
    return f"{1000 * cost.seconds:,.{decimals}f}"


def cells(cost: Optional[Cost]) -> list[str]:
    if not cost:
        return ["", "", ""]
    result = f"{cost.result:,}" if isinstance(cost.result, int) else f"{cost.result:.4f}"
    return [milliseconds(cost), f"{cost.peak_bytes / 1e6:.1f}", result if cost.result else ""]


def print_rows(each: Input, totals: Mapping[str, Costs]) -> None:
    for index, own in totals["program"].items():
        step, baseline = each.steps[index], totals["baseline"].get(index)
        name = f"`{step.command.partition('|')[0].strip()}`"
        if step.cores > 1:
            name += ", two cores"
        gain = f"{baseline.seconds / own.seconds:.2f}x" if baseline else ""
        row = ["" if index else each.name, name, *cells(own), *cells(baseline), gain,
               milliseconds(totals["python"].get(index))]
        print("| " + " | ".join(row) + " |", flush=True)


def find_program(name: str) -> str:
    return os.path.abspath(shutil.which(name) or sys.exit(f"costs.py: cannot find {name}"))


def main(data: Path, pattern: str, work: Path) -> None:
    find_program("time")
    program = find_program("ridgez")
    measures = {"program": functools.partial(run_command, program)}
    if os.environ.get("BASELINE"):
        measures["baseline"] = functools.partial(run_command, find_program(os.environ["BASELINE"]))
    if stage_python_module(program, work):
        measures["python"] = functools.partial(run_python, work)
    print("\n### Time and memory of every command\n")
    print("CPU time on one core, or else wall-clock time.",
          "Python's includes reading its input, but not its start.\n")
    print("| Input | Command | ms | MB | Bytes or MI | Baseline: ms | MB | Bytes or MI | Speed-up",
          "| Python: ms |\n|---|---|" + 8 * "--:|")
    for each in INPUTS:
        if not re.search(pattern, each.name):
            continue
        totals: dict[str, Costs] = defaultdict(dict)
        for name in each.sets:
            source = work / "source"
            source.mkdir()
            each.fill(data, source, name)
            for column, measure in measures.items():
                add_costs(totals[column], least_costs(measure, each.steps, source))
            shutil.rmtree(source)
        print_rows(each, totals)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            main(Path(sys.argv[1]), "".join(sys.argv[2:]), Path(scratch))
        except FileNotFoundError as error:
            sys.exit(f"costs.py: {error.filename} is missing")
