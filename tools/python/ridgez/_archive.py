"""Reading and changing archives."""

import ctypes
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Optional, Union

from numpy.typing import ArrayLike

from . import _structs
from ._codec import Bytes, FilePath, bytes_of, level_of, options_for
from ._library import Call, Error, Handle, library, output
from ._pages import Picture, Pixels, arrays_in

Content = Union[FilePath, Bytes, ArrayLike]

CREATE, OVERWRITE, CHANGE, CHANGE_OR_CREATE = range(4)


def _encoded(name: FilePath) -> bytes:
    encoded = os.fsencode(name)
    if b"\0" in encoded:
        raise ValueError("embedded null byte")
    return encoded


class Archive(Mapping[str, Pixels]):
    """The files of an archive by name, as they were when it was opened. Threads may share it."""

    def __init__(self, path: FilePath) -> None:
        self._path = os.fspath(path)
        self._handle: Optional[Handle] = Handle(Call(self._path), "archive_open", "archive_close",
                                                _encoded(path))

    def close(self) -> None:
        self._handle = None

    def __enter__(self) -> "Archive":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _open(self) -> Handle:
        handle = self._handle
        if handle is None:
            raise ValueError("the archive is closed")
        return handle

    def _require_whole(self, handle: Handle) -> None:
        """Raises if damage may have hidden entries, so that a lost name does not seem absent."""
        if library.ridgez_archive_get_health(handle) == _structs.INCOMPLETE:
            raise Error(f"{self._path}: entries may be missing; see ridgez test", "INCOMPLETE")

    def _names(self, handle: Handle) -> tuple["ctypes._Pointer[_structs.Entry]", int]:
        entries, count = ctypes.POINTER(_structs.Entry)(), ctypes.c_size_t()
        Call(self._path)("archive_list", handle, ctypes.byref(entries), ctypes.byref(count))
        self._require_whole(handle)
        return entries, count.value

    def __iter__(self) -> Iterator[str]:
        handle = self._open()
        entries, count = self._names(handle)
        return iter([os.fsdecode(entries[i].name) for i in range(count)])

    def __len__(self) -> int:
        return self._names(self._open())[1]

    def _find(self, handle: Handle, name: str) -> _structs.Entry:
        entry = _structs.Entry()
        entry.kept = encoded = _encoded(name)
        try:
            Call(self._path)("archive_find", handle, encoded, entry)
        except Error as error:
            if error.status != "NOT_FOUND":
                raise
            self._require_whole(handle)
            raise KeyError(name) from None
        return entry

    def __contains__(self, name: object) -> bool:
        try:
            return isinstance(name, str) and bool(self._find(self._open(), name))
        except KeyError:
            return False

    def _is_link(self, handle: Handle, name: str) -> bool:
        info = _structs.EntryInfo()
        Call(name)("archive_inspect", handle, self._find(handle, name), info)
        return bool(info.link)

    def link_target(self, name: str) -> Optional[str]:
        """Where an entry points if it is a symbolic link, and otherwise None."""
        handle = self._open()
        return os.fsdecode(self._read(handle, name)) if self._is_link(handle, name) else None

    def pages(self, name: str) -> list[Pixels]:
        """Every image of an entry."""
        handle, call = self._open(), Call(name)
        with output(_structs.Image) as image:
            call("archive_read", handle, self._find(handle, name), options_for(call), image)
            return arrays_in(image)

    def __getitem__(self, name: str) -> Pixels:
        pages = self.pages(name)
        if len(pages) > 1:
            raise ValueError(f"{name} has {len(pages)} pages; use pages()")
        return pages[0]

    def read_bytes(self, name: str) -> bytes:
        """The file that went in, of any kind. A symbolic link holds no file, and is an Error."""
        handle = self._open()
        if self._is_link(handle, name):
            raise Error(f"{name}: is a symbolic link; use link_target()", "FORMAT")
        return self._read(handle, name)

    def _read(self, handle: Handle, name: str) -> bytes:
        call = Call(name)
        pieces: list[bytes] = []

        def take(_: None, data: int, size: int) -> None:
            pieces.append(ctypes.string_at(data, size) if size else b"")

        call("archive_read_file", handle, self._find(handle, name), options_for(call),
             call.callback(_structs.SINK, take), None)
        return b"".join(pieces)

    def check(self) -> None:
        """Decodes every entry, and raises Error if the archive needs repair."""
        call = Call(self._path)
        call("archive_check", self._open(), _options(call), None)


def _options(call: Call, level: str = "default", replace: bool = False) -> _structs.ArchiveOptions:
    return _structs.ArchiveOptions(monitor=call.monitor(), threads=library.ridgez_core_count(),
                                   level=level_of(level), replace=replace)


@contextmanager
def _writing(call: Call, path: FilePath, mode: int,
             options: _structs.ArchiveOptions) -> Iterator[ctypes.c_void_p]:
    """Commits unless the block raises."""
    writer = ctypes.c_void_p()
    try:
        call("archive_begin", _encoded(path), ctypes.c_int(mode), options, ctypes.byref(writer))
        yield writer
        call("archive_commit", writer)
    finally:
        library.ridgez_archive_end(writer)


def _source(name: str, content: Content) -> _structs.Source:
    source = _structs.Source(name=_encoded(name))
    if isinstance(content, (str, os.PathLike)):
        source.path = _encoded(content)
    elif isinstance(content, (bytes, bytearray, memoryview)):
        data = bytes_of(content)
        source.kept = start = ctypes.c_char_p(data)
        buffer = _structs.Buffer(ctypes.cast(start, ctypes.c_void_p), len(data))
        source.file = ctypes.pointer(buffer)
    else:
        source.image = ctypes.pointer(Picture(content).page_to_store())
    return source


def _store(path: FilePath, mode: int, files: Mapping[str, Content], level: str,
           replace: bool) -> None:
    call, sources = Call(os.fspath(path)), [_source(*item) for item in files.items()]
    with _writing(call, path, mode, _options(call, level, replace)) as writer:
        call("archive_add", writer, (_structs.Source * len(sources))(*sources), len(sources))


def pack(path: FilePath, files: Mapping[str, Content], level: str = "default", *,
         overwrite: bool = False) -> None:
    """Makes an archive of arrays, files' bytes or files' paths, by name: all of them, or none.

    A path is followed if it is a symbolic link, like one that is named to the program. A folder is
    stored without its content. Only those who could read every file can read the archive.
    """
    _store(path, OVERWRITE if overwrite else CREATE, files, level, False)


def add(path: FilePath, files: Mapping[str, Content], level: str = "default", *,
        replace: bool = False) -> None:
    """Adds to an archive, or makes one, as pack does."""
    _store(path, CHANGE_OR_CREATE, files, level, replace)


def remove(path: FilePath, *names: str) -> None:
    """Erases files, or folders with all below them, from an archive."""
    call = Call(os.fspath(path))
    with _writing(call, path, CHANGE, _options(call)) as writer:
        for name in names:
            call("archive_remove", writer, _encoded(name))
