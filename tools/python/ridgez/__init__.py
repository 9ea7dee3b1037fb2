"""A lossless codec for fingerprints, and the entropy figures that it gives.

    x, y = ridgez.read("101_1.png"), ridgez.read("101_2.png")
    stream = ridgez.compress(x, given=y)
    print(ridgez.entropy(x).bits_per_pixel, ridgez.mi(x, y).mi)

Files       read, read_pages
Streams     compress, decompress, compress_file, decompress_file, inspect
Prints      binarize, finger_area, omap, minutiae, align, warp, crop, Print, Grey
Figures     entropy, mi, entropy_by_finger, mi_by_finger, interval_of_ratio
Search      identify, Gallery
Own models  entropy and mi with functions as `model`, Encoder, Decoder
Archives    Archive, pack, add, remove, copy, repair

A print is a 2-D NumPy array. In one of bool, True is ink. In one of uint8 or
uint16, 0 is black; if it has only two values it is bi-level too, and the darker
one is ink. Many functions share these arguments:

level       "fast", "default" or "best".
model       The path of a model file, or a list of a plain and a channel one.
omap        "auto", "none", "coded", or an orientation map or the path of one.
pose        An Alignment, "identity", or a 2x3 matrix that takes (column, row, 1)
            of y to x. With `refine`, the skin's stretch is fitted from there.
mask        The pixels that count, in place of the finger's: an array of bool,
            the path of a file that is black there, or "all".
crop        The side of a random square to use alone, which `seed` picks.
max_pixels  The most pixels to accept in an image. The default is 256 Mi.
threads     How many threads to use. The default is one for each core.
progress    A function progress(stage, done, total), which may run on any thread.
            If it raises an exception, the call stops and raises that.

Errors are exceptions, Ctrl-C stops a call, and other threads run during it.
Results can be pickled. ridgez(3) has the details.
"""

from importlib.util import find_spec

from ._archive import Archive
from ._archive_changes import add, copy, pack, remove, repair
from ._by_finger import (EntropyByFinger, Interval, MiByFinger, Pair, PooledEntropy, PooledMi,
                         entropy_by_finger, interval_of_ratio, mi_by_finger)
from ._codec import compress, compress_file, decompress, decompress_file, read, read_pages
from ._coder import Decoder, Encoder
from ._events import CheckReport, Event, Report
from ._grey import Grey
from ._help import shorten_signatures
from ._identify import Gallery, Identification, Match, identify
from ._info import EntryInfo, StreamInfo, inspect
from ._information import entropy, mi
from ._library import ArgumentError, Error, version
from ._measures import Entropy, MutualInformation
from ._omap import Minutia, minutiae, omap
from ._prints import Alignment, Print, align, binarize, finger_area, warp
from ._region import Square, crop

__all__ = [
    "Alignment", "Archive", "ArgumentError", "CheckReport", "Decoder", "Encoder", "Entropy",
    "EntropyByFinger", "EntryInfo", "Error", "Event", "Gallery", "Grey", "Identification",
    "Interval", "Match", "MiByFinger", "Minutia", "MutualInformation", "Pair", "PooledEntropy",
    "PooledMi", "Print", "Report", "Square", "StreamInfo", "add", "align", "binarize", "compress",
    "compress_file", "copy", "crop", "decompress", "decompress_file", "entropy",
    "entropy_by_finger", "finger_area", "identify", "inspect", "interval_of_ratio", "mi",
    "mi_by_finger", "minutiae", "omap", "pack", "read", "read_pages", "remove", "repair", "warp",
]
__version__ = version()

shorten_signatures([globals()[name] for name in __all__])

if find_spec("PIL"):
    from . import _pillow  # noqa: F401
