#!/usr/bin/env python3
"""Makes DATA/bilevel/local and DATA/bilevel/otsu from DATA/grey: make_bilevel.py DATA

These are the bi-level sets of RESULTS.md and of the built-in models' training. They are fixed
here, and are not the methods of the same names in `ridgez binarize`.
Needs NumPy, SciPy and Pillow (Debian: python3-scipy, python3-pil).
"""
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

# Standard deviations of Gaussian blurs, in pixels.
DETAIL_BLUR = 0.7
RIDGE_BLUR = 1
BACKGROUND_BLUR = 4
CONTRAST_BLUR = 7

# The finger has over a third of the contrast that the clearest tenth of the page reaches, and over
# two grey levels.
CLEAR_PERCENTILE = 90
FINGER_SHARE = 0.33
LEAST_CONTRAST = 2.0

Mask = NDArray[np.bool_]


def find_finger(grey: NDArray[np.float32], background: NDArray[np.float32]) -> Mask:
    """The largest region that has ridges, with its holes filled."""
    band = ndimage.gaussian_filter(grey, RIDGE_BLUR) - background
    contrast = np.sqrt(ndimage.gaussian_filter(np.square(band), CONTRAST_BLUR))
    needed = max(LEAST_CONTRAST, FINGER_SHARE * np.percentile(contrast, CLEAR_PERCENTILE))
    regions, _ = ndimage.label(ndimage.binary_fill_holes(contrast > needed))
    sizes = np.bincount(regions.ravel())
    sizes[0] = 0
    return np.asarray((regions == sizes.argmax()) & (regions > 0))


def by_local_mean(pixels: NDArray[np.uint8]) -> Mask:
    """Ink is darker than its surroundings, and inside the finger."""
    grey = pixels.astype(np.float32)
    background = ndimage.gaussian_filter(grey, BACKGROUND_BLUR)
    darker = ndimage.gaussian_filter(grey, DETAIL_BLUR) < background
    return np.asarray(darker & find_finger(grey, background))


def by_otsu(pixels: NDArray[np.uint8]) -> Mask:
    """One threshold for the page: the lowest that most separates the two classes' means."""
    counts = np.bincount(pixels.ravel()).astype(np.float64)
    dark = np.cumsum(counts)
    dark_sum = np.cumsum(counts * np.arange(counts.size))
    light, light_sum = dark[-1] - dark, dark_sum[-1] - dark_sum
    gap = dark_sum / np.maximum(dark, 1) - light_sum / np.maximum(light, 1)
    return np.asarray(pixels <= np.argmax(dark * light * gap**2))


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print("usage: make_bilevel.py DATA", file=sys.stderr)
        return 2
    data = Path(arguments[0])
    sources = sorted(data.glob("grey/*/*.tif"))
    if not sources:
        print(f"make_bilevel.py: no prints match {data}/grey/SET/*.tif", file=sys.stderr)
        return 1
    for source in sources:
        with Image.open(source) as image:
            pixels = np.asarray(image.convert("L"))
        for name, method in (("local", by_local_mean), ("otsu", by_otsu)):
            folder = data / "bilevel" / name / source.parent.name
            folder.mkdir(parents=True, exist_ok=True)
            Image.fromarray(~method(pixels)).save(folder / f"{source.stem}.pbm")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
