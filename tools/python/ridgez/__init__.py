"""A lossless codec for fingerprints, and the entropy figures that it gives.

A print is a 2-D NumPy array. In one of bool, True is ink. In one of uint8 or
uint16, 0 is black; if it has only two values it is bi-level too, and the darker
one is ink. Errors are exceptions, Ctrl-C stops a call, and other threads run
during it. ridgez(3) has the details.
"""

from importlib.util import find_spec

from ._archive import Archive, add, pack, remove
from ._by_finger import (EntropyByFinger, Interval, MiByFinger, Pair, PooledEntropy, PooledMi,
                         entropy_by_finger, interval_of_ratio, mi_by_finger)
from ._codec import compress, compress_file, decompress, decompress_file, read, read_pages
from ._grey import Grey
from ._library import ArgumentError, Error, version
from ._measures import Entropy, MutualInformation, entropy, mi
from ._prints import Alignment, Print, align, binarize, finger_area

__all__ = [
    "Alignment", "Archive", "ArgumentError", "Entropy", "EntropyByFinger", "Error", "Grey",
    "Interval", "MiByFinger", "MutualInformation", "Pair", "PooledEntropy", "PooledMi", "Print",
    "add", "align", "binarize", "compress", "compress_file", "decompress", "decompress_file",
    "entropy", "entropy_by_finger", "finger_area", "interval_of_ratio", "mi", "mi_by_finger",
    "pack", "read", "read_pages", "remove",
]
__version__ = version()

if find_spec("PIL"):
    from . import _pillow  # noqa: F401
