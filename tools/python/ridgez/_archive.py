"""Reading, checking and comparing archives."""

from __future__ import annotations

import ctypes
import errno
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Optional

from . import _structs
from ._codec import FilePath, options_for
from ._events import CheckReport, Event, Listener, Report
from ._help import Concise
from ._info import EntryInfo, entry_info
from ._library import Call, Error, Handle, Progress, library, output, pixel_limit
from ._pages import Pixels, arrays_in
from ._sources import Content, encoded, files_below, sources_of
from ._transfer import PATH_TYPES, Place, name_of, supplier_from

# The values of ridgez_archive_health, in order.
HEALTHS = "sound", "mended", "incomplete"
SIGNATURE_SIZE = 4

library.ridgez_archive_size.restype = ctypes.c_uint64


def is_archive(path: FilePath) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        start = file.read(SIGNATURE_SIZE)
    return bool(library.ridgez_is_archive(start, ctypes.c_size_t(len(start))))


def open_archive(place: Place) -> Handle:
    call = Call(name_of(place))
    if isinstance(place, PATH_TYPES):
        return Handle(call, "archive_open", "archive_close", encoded(place))
    return Handle(call, "archive_receive", "archive_close", supplier_from(call, place), None,
                  call.monitor())


def list_entries(path: FilePath, archive: Handle, function: str) -> list[_structs.Entry]:
    """What "archive_list" or "archive_list_folders" gives. It lasts while the archive is open."""
    entries, count = ctypes.POINTER(_structs.Entry)(), ctypes.c_size_t()
    Call(os.fspath(path))(function, archive, ctypes.byref(entries), ctypes.byref(count))
    return entries[:count.value]


def require_whole(path: FilePath, archive: Handle) -> None:
    """Raises if damage may have hidden entries, so that a lost name does not seem absent."""
    if library.ridgez_archive_get_health(archive) == _structs.INCOMPLETE:
        raise Error(f"{os.fspath(path)}: entries may be missing; see Archive.test and repair",
                    "INCOMPLETE")


class Archive(Mapping[str, Pixels], metaclass=Concise):
    """The prints of an archive by name, like a dict, as they were when it was opened.

    Use it in a `with` statement, or close it. Threads may share it.
    In place of a path, it takes an open binary file, and copies all of that to a scratch file.
    """

    def __init__(self, path: Place, *, max_pixels: int | None = None) -> None:
        self._path = name_of(path)
        self._max_pixels = pixel_limit(max_pixels)
        self._handle: Optional[Handle] = open_archive(path)
        self._count: Optional[int] = None

    def close(self) -> None:
        """Closes the file, once the calls that are under way have ended."""
        self._handle = None

    def __enter__(self) -> Archive:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _open(self) -> Handle:
        handle = self._handle
        if handle is None:
            raise ValueError("the archive is closed")
        return handle

    def _names(self, function: str) -> list[str]:
        handle = self._open()
        entries = list_entries(self._path, handle, function)
        require_whole(self._path, handle)
        return [os.fsdecode(entry.name) for entry in entries]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names("archive_list"))

    def __len__(self) -> int:
        self._open()
        if self._count is None:
            self._count = len(self._names("archive_list"))
        return self._count

    def folders(self) -> list[str]:
        """The names of the folders, each with a slash at its end."""
        return self._names("archive_list_folders")

    @property
    def size(self) -> int:
        """The bytes of the archive's file."""
        return int(library.ridgez_archive_size(self._open()))

    def _find(self, handle: Handle, name: str) -> _structs.Entry:
        entry = _structs.Entry()
        entry.kept = raw_name = encoded(name)
        try:
            Call(self._path)("archive_find", handle, raw_name, entry)
        except Error as error:
            if error.status != "NOT_FOUND":
                raise
            require_whole(self._path, handle)
            raise KeyError(name) from None
        return entry

    def __contains__(self, name: object) -> bool:
        try:
            return isinstance(name, str) and bool(self._find(self._open(), name))
        except KeyError:
            return False

    def info(self, name: str) -> EntryInfo:
        """The details of a file or a folder. No image is decoded for them."""
        handle, found = self._open(), _structs.EntryInfo()
        Call(name)("archive_inspect", handle, self._find(handle, name), found)
        link = os.fsdecode(self._read(name, 1, None)) if found.link else None
        return entry_info(name, found, link)

    def link_target(self, name: str) -> str | None:
        """Where an entry points if it is a symbolic link, and otherwise None."""
        return self.info(name).link

    def pages(self, name: str, *, threads: int | None = None,
              progress: Progress | None = None) -> list[Pixels]:
        """Every image of an entry."""
        handle, call = self._open(), Call(name, self._max_pixels, progress, threads)
        with output(_structs.Image) as image:
            call("archive_read", handle, self._find(handle, name), options_for(call), image)
            return arrays_in(image)

    def __getitem__(self, name: str) -> Pixels:
        pages = self.pages(name)
        if len(pages) > 1:
            raise ValueError(f"{name} has {len(pages)} pages; use pages()")
        return pages[0]

    def read_bytes(self, name: str, *, threads: int | None = None,
                   progress: Progress | None = None) -> bytes:
        """The file that went in, of any kind. A symbolic link holds no file, and is an Error."""
        if self.link_target(name) is not None:
            raise Error(f"{name}: is a symbolic link; use link_target()", "FORMAT")
        return self._read(name, threads, progress)

    def _read(self, name: str, threads: Optional[int], progress: Optional[Progress]) -> bytes:
        handle, call = self._open(), Call(name, self._max_pixels, progress, threads)
        pieces: list[bytes] = []

        def take(_: None, data: int, size: int) -> None:
            pieces.append(ctypes.string_at(data, size) if size else b"")

        call("archive_read_file", handle, self._find(handle, name), options_for(call),
             call.callback(_structs.SINK, take), None)
        return b"".join(pieces)

    def check(self, *, quick: bool = False, threads: int | None = None,
              progress: Progress | None = None) -> None:
        """Raises Error if the archive needs repair. Unless `quick`, it decodes every entry."""
        call = Call(self._path, self._max_pixels, progress)
        call("archive_check", self._open(), Listener(call, threads, quick=quick).options, None)

    def test(self, *, quick: bool = False, threads: int | None = None,
             progress: Progress | None = None) -> CheckReport:
        """Does what check does, but reports the damage in place of raising Error."""
        call = Call(self._path, self._max_pixels, progress)
        listener, found = Listener(call, threads, quick=quick), _structs.ArchiveReport()
        is_sound = True
        try:
            call("archive_check", self._open(), listener.options, found)
        except Error as error:
            if error.status != "DAMAGED":
                raise
            is_sound = False
        report = listener.report()
        return CheckReport(is_sound, report.total, report.events, index=HEALTHS[found.health],
                           entries=found.entries, lost=found.lost, corrected=found.corrected,
                           missing=found.missing, damaged_bytes=found.damaged_bytes,
                           unfinished_bytes=found.unfinished_bytes, parity_bytes=found.parity_bytes,
                           unprotected_bytes=found.unprotected_bytes,
                           mended_bytes=found.mended_bytes, parity_used=found.parity_used)

    def _files_to_compare(self, top: FilePath) -> dict[str, Content]:
        """The path below `top` for each entry, and for each file that lies among those."""
        if not os.path.isdir(top):
            raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), os.fspath(top))
        names, folders = set(self), set(self.folders())
        for name in names | folders:
            if os.path.isabs(name) or os.pardir in name.split("/"):
                raise Error(f"{self._path}: the name {name!r} leads out of the folder", "FORMAT")
        parents = {os.path.dirname(name) for name in names | folders}
        shared = os.path.commonpath(list(parents)) if parents else ""
        if os.path.isdir(os.path.join(top, shared)):
            itself = os.path.relpath(os.path.realpath(self._path), os.path.realpath(top))
            # A link is no new file if it was followed, and so stored as a folder.
            names.update(name for name in files_below(top, shared)
                         if name != itself and name + "/" not in folders)
        return {name: os.path.join(top, name) for name in names}

    def diff(self, files: Mapping[str, Content] | FilePath = ".", *, quick: bool = False,
             threads: int | None = None, progress: Progress | None = None) -> Report:
        """Compares the files with those below a folder, or with a dict such as pack takes.

        Each name gets the event "same", "changed", "new" or "missing", or else "lost" or "failed".
        Times and permissions are ignored. New files are looked for in the deepest folder that
        holds all the entries. An array has no file format, so it differs from a file's entry.
        With `quick`, it decodes only the entries that sizes and checksums leave undecided.
        """
        if isinstance(files, (str, os.PathLike)):
            files = self._files_to_compare(files)
        call = Call(self._path, self._max_pixels, progress)
        sources = sources_of(files, call.max_pixels)
        listener = Listener(call, threads, quick=quick)
        listener.events += [Event(name, "missing", None) for name in self if name not in files]
        try:
            call("archive_compare", self._open(), sources, len(sources), listener.options)
        except (Error, OSError) as error:
            # The library goes on after a file that fails, and its event tells the cause.
            answered = {event.name for event in listener.events}
            if call.was_stopped_by(error) or not answered.issuperset(files):
                raise
        return listener.report()


def visit_images(archive: Archive, function: Callable[[str, _structs.Image], object],
                 max_pixels: Optional[int], threads: Optional[int],
                 progress: Optional[Progress]) -> None:
    """Passes each entry that holds an image to the function, on many threads at once.

    Unlike reading the entries one by one, this decodes each reference only once.
    """
    def visit(found: _structs.Visit) -> None:
        if found.image:
            function(os.fsdecode(found.entry.contents.name), found.image.contents)

    path, handle = archive._path, archive._open()
    entries = _structs.array_of(_structs.Entry, list_entries(path, handle, "archive_list"))
    require_whole(path, handle)
    call = Call(path, archive._max_pixels if max_pixels is None else max_pixels, progress)
    options = Listener(call, threads, image_only=True).options
    call("archive_visit", handle, entries, len(entries), options, call.visitor(visit), None)
