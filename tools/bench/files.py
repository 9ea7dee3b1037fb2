#!/usr/bin/env python3
"""What it costs to give files back to the byte. Prints Markdown.

usage: files.py IMAGE...

Each image is written by netpbm, ImageMagick, Pillow and libtiff in each
packing, compressed by the ridgez in PATH, restored and compared. PNG is also
timed, at the default level. The rest use the fast one, since a recipe is the
same at every level.
"""
import os
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

from PIL import Image

TIMING_ROUNDS = 2

# The writer, the extension, and a shell command from $1, a PNM, to $2; or
# Pillow's options.
WRITERS: list[tuple[str, str, "str | dict[str, object]"]] = [
    ("netpbm", "pnm", 'pamtopnm "$1" >"$2"'),
    ("netpbm, plain", "pnm", 'pamtopnm -plain "$1" >"$2"'),
    ("netpbm", "bmp", 'ppmtobmp "$1" >"$2"'),
    ("netpbm", "png", 'pnmtopng "$1" >"$2"'),
    ("netpbm, interlaced", "png", 'pnmtopng -interlace "$1" >"$2"'),
    ("ImageMagick", "pnm", 'convert "$1" "$2"'),
    ("ImageMagick, plain", "pnm", 'convert "$1" -compress none "$2"'),
    ("ImageMagick", "bmp", 'convert "$1" "$2"'),
    ("ImageMagick", "png", 'convert "$1" "$2"'),
    ("ImageMagick, interlaced", "png", 'convert "$1" -interlace PNG "$2"'),
    ("Pillow", "pnm", {}),
    ("Pillow", "bmp", {}),
    ("Pillow", "png", {}),
    ("Pillow, optimized", "png", {"optimize": True}),
]
# By the name of the packing: netpbm's, ImageMagick's, Pillow's, libtiff's.
TIFF_PACKINGS = {
    "raw": ("none", "None", "raw", "none"),
    "PackBits": ("packbits", "RLE", "packbits", "packbits"),
    "LZW": ("lzw", "LZW", "tiff_lzw", "lzw"),
    "Deflate": ("adobeflate", "Zip", "tiff_adobe_deflate", "zip"),
    "G4": ("g4", "Group4", "group4", "g4"),
}
for name, (netpbm, magick, pillow, libtiff) in TIFF_PACKINGS.items():
    tiffcp = f'pamtotiff "$1" >"$2.0" && tiffcp -c {libtiff}'
    WRITERS += [
        (f"netpbm, {name}", "tif", f'pamtotiff -{netpbm} <"$1" >"$2"'),
        (f"ImageMagick, {name}", "tif",
         f'convert "$1" -compress {magick} "$2"'),
        (f"Pillow, {name}", "tif", {"compression": pillow}),
        (f"libtiff, {name}", "tif", f'{tiffcp} "$2.0" "$2"'),
        (f"libtiff, {name}, tiles", "tif", f'{tiffcp} -t "$2.0" "$2"'),
    ]


def write(source: Path, how: "str | dict[str, object]", path: Path) -> None:
    if isinstance(how, str):
        subprocess.run(["sh", "-c", how, "sh", source.name, path.name],
                       cwd=path.parent, check=True, stderr=subprocess.DEVNULL)
    else:
        Image.open(source).save(path, **how)


def metadata(path: Path) -> bytes:
    """The file without its pixel data."""
    data = path.read_bytes()
    spans = []
    with Image.open(path) as image:
        if path.suffix == ".tif":
            tags = image.tag_v2
            spans = sorted(zip(tags.get(273) or tags[324],
                               tags.get(279) or tags[325]))
        elif path.suffix != ".png":
            return data[:image.tile[0][2]]
    at = 8
    while path.suffix == ".png" and at < len(data):
        size = 12 + struct.unpack_from(">I", data, at)[0]
        if data[at + 4:at + 8] == b"IDAT":
            spans.append((at, size))
        at += size
    for start, size in reversed(spans):
        data = data[:start] + data[start + size:]
    return data


def ridgez(*words: "str | Path") -> tuple[bytes, float]:
    """Its output, and the CPU time that it took."""
    command = ["ridgez", *map(str, words), "-c", "-q"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout
        output = child.stdout.read()
        _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        sys.exit(f"files.py: ridgez {words[0]} failed on {words[-1]}")
    return output, usage.ru_utime + usage.ru_stime


def measure(path: Path, times: list[float]) -> tuple[int, int, float]:
    """The sizes of the file and of its recipe, and the latter's allowance."""
    streams = [path.with_suffix(".whole.rdz"), path.with_suffix(".image.rdz")]
    least = [float("inf")] * 4
    timed = path.suffix == ".png"
    level = "--level=default" if timed else "--level=fast"
    for _ in range(TIMING_ROUNDS if timed else 1):
        for i, options in enumerate([[level], [level, "--image-only"]]):
            stream, time = ridgez("compress", *options, path)
            streams[i].write_bytes(stream)
            least[i] = min(least[i], time)
        restored, time = ridgez("decompress", streams[0])
        least[2] = min(least[2], time)
        if timed:
            least[3] = min(least[3], ridgez("decompress", streams[1])[1])
    if restored != path.read_bytes():
        sys.exit(f"files.py: {path} did not come back")
    times[:] = [total + time for total, time in zip(times, least)]
    deflated = len(zlib.compress(metadata(path), 9)) - 6  # without its frame
    extra = streams[0].stat().st_size - streams[1].stat().st_size
    return len(restored), extra, len(restored) / 100 + 64 + deflated


def main(images: list[str], work: Path) -> None:
    sources = [work / f"{i}.pnm" for i in range(len(images))]
    for image, source in zip(images, sources):
        Image.open(image).save(source)
    grey = any(Image.open(source).mode != "1" for source in sources)
    print("| File | Writer | Mean bytes | Mean extra | Most extra | "
          "Of the allowance | Encoding | Decoding |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for writer, extension, how in sorted(WRITERS, key=lambda row: row[1]):
        if grey and "G4" in writer:
            continue
        path, times, rows = work / f"file.{extension}", [0.0] * 4, []
        for source in sources:
            write(source, how, path)
            rows.append(measure(path, times))
        sizes, extras, _ = zip(*rows)
        ratios = (f"{times[0] / times[1]:.2f} | {times[2] / times[3]:.2f}"
                  if extension == "png" else "|")
        print(f"| {extension.upper()} | {writer} "
              f"| {sum(sizes) / len(rows):.0f} "
              f"| {sum(extras) / len(rows):.0f} | {max(extras)} "
              f"| {max(extra / most for _, extra, most in rows):.2f} "
              f"| {ratios} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1:], Path(folder))
