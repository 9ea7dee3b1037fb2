#!/usr/bin/env python3
"""How well and how fast `ridgez identify` finds a finger. Prints Markdown.

usage: identify.py probes|threshold|whole DATA/bilevel [SEEDS]

probes     squares of the test fingers, each sought among ten fingers
threshold  the scores of different fingers, on validation and synthetic ones
whole      whole prints of the test fingers, among all the other prints

ridgez and ridgez-lab must be on the PATH.
"""
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterable, NamedTuple

from PIL import Image

SIX_SETS = [f"fvc{year}-db{n}" for year in (2002, 2004) for n in (1, 2, 3)]
TEST_FINGERS = range(106, 111)
MAX_ANGLE = 30
EVERY_PRINT = 1_000_000


def ridgez(*arguments: object, given: str = "") -> Any:
    command = ["ridgez", *map(str, arguments), "--quiet", "--json"]
    return json.loads(subprocess.check_output(command, input=given.encode()))


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def finger_of(path: object) -> str:
    return str(path).rsplit("_", 1)[0]


def make_gallery(folder: Path, prints: Iterable[Path]) -> Path:
    """Writes a manifest of the prints, and returns its path."""
    manifest = folder / "gallery.csv"
    rows = [f"{path},{finger_of(path)},{path.stem}\n" for path in prints]
    manifest.write_text("path,finger,impression\n" + "".join(rows))
    return manifest


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    row(*cells)
    print("|---" + "|--:" * (len(cells) - 1) + "|")


def percent(part: float, whole: float) -> str:
    return f"{100 * part / whole:.1f}"


class Probe(NamedTuple):
    path: Path
    mate: Path


def cut_probes(sensor: Path, side: int, seed: int, out: Path) -> list[Probe]:
    """Cuts a square from each impression that overlaps its finger's first,
    and is turned from it by at most MAX_ANGLE."""
    pairs = []
    for finger in TEST_FINGERS:
        mate = sensor / f"{finger}_1.pbm"
        for impression in range(2, 9):
            source = sensor / f"{finger}_{impression}.pbm"
            whole = ridgez("align", source, mate)
            if whole["aligned"] and abs(whole["angle"]) <= MAX_ANGLE:
                pairs.append(f"{source}\t{mate}\n")
    report = ridgez("mi", "--level", "fast", "--crop", side, "--seed", seed,
                    "--pairs", "-", given="".join(pairs))
    probes = []
    for pair in report["pairs"]:
        left, top = pair["crop"]["left"], pair["crop"]["top"]
        path = out / Path(pair["x"]).name
        with Image.open(pair["x"]) as image:
            image.crop((left, top, left + side, top + side)).save(path)
        probes.append(Probe(path, Path(pair["y"])))
    return probes


class Trials:
    """The matches of probes with their mates, and with strangers."""

    def __init__(self) -> None:
        self.mates: list[Any] = []
        self.strangers: list[Any] = []
        self.first = 0
        self.seconds = 0.0

    def run(self, gallery: Path, probes: list[Probe], angle: int) -> None:
        start = cpu_seconds()
        report = ridgez("identify", "--gallery", gallery, "--top", EVERY_PRINT,
                        "--max-angle", angle, *(one.path for one in probes))
        self.seconds += cpu_seconds() - start
        for probe, found in zip(probes, report["probes"]):
            for rank, match in enumerate(found["matches"]):
                is_mate = match["name"] == str(probe.mate)
                (self.mates if is_mate else self.strangers).append(match)
                self.first += is_mate and rank == 0

    def equal_error_rate(self, key: str) -> str:
        mates = sorted(match[key] for match in self.mates)
        rate = 1.0
        for missed, score in enumerate(mates):
            false = sum(match[key] >= score for match in self.strangers)
            worse = max(missed / len(mates), false / len(self.strangers))
            rate = min(rate, worse)
        return percent(rate, 1)


def accepted(matches: list[Any]) -> int:
    return sum(match["accepted"] for match in matches)


def measure_probes(data: Path, out: Path, seeds: int) -> None:
    heading("Probes", "Count", "Mates accepted, %", "Ranked first, %",
            "Equal error rate, %", "The same by bits alone",
            "Strangers accepted", "ms for a gallery print")
    for side in (52, 80):
        by_angle = {MAX_ANGLE: Trials(), 180: Trials()}
        for sensor in (data / "local" / name for name in SIX_SETS):
            gallery = make_gallery(out, sorted(sensor.glob("*_1.pbm")))
            for seed in range(1, seeds + 1):
                probes = cut_probes(sensor, side, seed, out)
                for angle, trials in by_angle.items():
                    trials.run(gallery, probes, angle)
        for angle, trials in by_angle.items():
            mates, strangers = len(trials.mates), len(trials.strangers)
            row(f"{side}x{side}, up to {angle} degrees", mates,
                percent(accepted(trials.mates), mates),
                percent(trials.first, mates),
                trials.equal_error_rate("score"),
                trials.equal_error_rate("bits"),
                f"{accepted(trials.strangers)} of {strangers}",
                f"{1000 * trials.seconds / (mates + strangers):.1f}")


def unrelated_prints(data: Path,
                     out: Path) -> list[tuple[list[Path], list[Path]]]:
    """Lists probes and galleries that have no finger in common. The probes
    are of validation fingers and of synthetic ones."""
    groups = []
    for sensor in sorted(data.glob("*/fvc*")):
        groups.append((sorted(sensor.glob("105_*.pbm")),
                       sorted(sensor.glob("10[1-4]_*.pbm"))))
    for sensor in sorted(data.glob("*/crossmatch")):
        groups.append((sorted(sensor.glob("045_*_[1-4].pbm")),
                       sorted(sensor.glob("047_*_[1-4].pbm"))))
    subprocess.run(["ridgez-lab", "synth", "--quiet", "--fingers", "160",
                    "--impressions", "1", "--out-dir", out / "synthetic"],
                   check=True)
    synthetic = sorted((out / "synthetic").glob("*_1.*"))
    return groups + [(synthetic[:80], synthetic[80:])]


def measure_threshold(data: Path, out: Path, seeds: int) -> None:
    groups = unrelated_prints(data, out)
    scores: dict[str, list[float]] = {}
    for side in (32, 52, 80, 128, 0):
        own = scores.setdefault(f"{side}x{side}" if side else "Whole", [])
        for probes, prints in groups:
            gallery = make_gallery(out, prints)
            for seed in range(1, seeds + 1 if side else 2):
                crop = ["--crop", side, "--seed", seed] if side else []
                report = ridgez("identify", "--gallery", gallery, *crop,
                                "--top", EVERY_PRINT, *probes)
                own += [match["score"] for found in report["probes"]
                        for match in found["matches"]]
    scores["All"] = [score for own in scores.values() for score in own]
    limits = (4, 5, 6, 7, 8, 9)
    heading("Probes", "Trials", *(f"Score of {n}" for n in limits), "Highest")
    for name, own in scores.items():
        row(name, len(own), *(sum(s >= n for s in own) for n in limits),
            f"{max(own):.2f}")


def measure_whole(data: Path) -> None:
    """A probe is in the gallery too, so its first match is passed over."""
    local = data / "local"
    probes = [path for finger in TEST_FINGERS
              for path in sorted(local.glob(f"fvc*/{finger}_*.pbm"))]
    probes += sorted(local.glob("*/017_*.pbm"))
    seconds = []
    for count in (1, len(probes)):
        start = cpu_seconds()
        report = ridgez("identify", "--gallery", local, *probes[:count])
        seconds.append(cpu_seconds() - start)
    first = sure = wrong = 0
    for found in report["probes"]:
        # The two Neurotechnology sets have the same fingers.
        mate = finger_of(found["file"]).replace("uareu", "crossmatch")
        others = [match for match in found["matches"]
                  if match["name"] != found["file"]]
        is_mate = [finger_of(match["name"]).replace("uareu", "crossmatch")
                   == mate for match in others]
        first += is_mate[0]
        sure += is_mate[0] and others[0]["accepted"]
        wrong += any(match["accepted"] and not right
                     for match, right in zip(others, is_mate))
    each = (seconds[1] - seconds[0]) / (len(probes) - 1)
    heading("Gallery", "Probes", "A mate is first, %", "And accepted, %",
            "Probes with a stranger accepted", "Loading, s", "A probe, s")
    row(report["gallery_prints"], len(probes), percent(first, len(probes)),
        percent(sure, len(probes)), wrong, f"{seconds[0] - each:.1f}",
        f"{each:.3f}")


def main() -> None:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    part, data = sys.argv[1], Path(sys.argv[2]).resolve()
    seeds = int(sys.argv[3]) if len(sys.argv) == 4 else 1
    with tempfile.TemporaryDirectory() as out:
        if part == "probes":
            measure_probes(data, Path(out), seeds)
        elif part == "threshold":
            measure_threshold(data, Path(out), seeds)
        elif part == "whole":
            measure_whole(data)
        else:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
