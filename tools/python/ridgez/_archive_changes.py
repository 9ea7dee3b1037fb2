"""Making, changing and repairing archives. Each call commits all of its changes, or none."""

from __future__ import annotations

import ctypes
import operator
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from . import _structs
from ._archive import list_entries, open_archive, require_whole
from ._codec import FilePath, level_of
from ._events import Listener, Report
from ._library import ArgumentError, Call, Error, Handle, Progress, library, warn
from ._sources import Content, encoded, sources_of
from ._transfer import PATH_TYPES, Place, name_of, sink_into

CREATE, OVERWRITE, CHANGE, CHANGE_OR_CREATE = range(4)
TOP_FOLDER = b"./"
PARITY_NONE, MAX_PARITY = -1, 100


def _parity_of(percent: int | None) -> int:
    """The library's number for a share of parity. None keeps that of the archive."""
    if percent is None:
        return 0
    if not 0 <= operator.index(percent) <= MAX_PARITY:
        raise ArgumentError(f"parity must be from 0 to {MAX_PARITY} percent", "ARGUMENT")
    return percent or PARITY_NONE


@contextmanager
def _writing(call: Call, path: Place, mode: int,
             listener: Listener) -> Iterator[ctypes.c_void_p]:
    """Commits unless the block raises. An open file gets a new archive, whatever the mode."""
    writer = ctypes.c_void_p()
    try:
        if isinstance(path, PATH_TYPES):
            call("archive_begin", encoded(path), ctypes.c_int(mode), listener.options,
                 ctypes.byref(writer))
        else:
            call("archive_begin_send", sink_into(call, path), None, listener.options,
                 ctypes.byref(writer))
        yield writer
        call("archive_commit", writer)
    finally:
        library.ridgez_archive_end(writer)
    # A repair succeeds in spite of its losses, but they must not pass in silence.
    for event in listener.events:
        if event.event == "lost":
            warn(f"{name_of(path)}: {event.name or 'entries'}: lost: {event.text}")


def _store(call: Call, path: Place, mode: int, files: Mapping[str, Content],
           listener: Listener) -> Report:
    sources = sources_of(files, call.max_pixels)
    with _writing(call, path, mode, listener) as writer:
        call("archive_add", writer, sources, len(sources))
    return listener.report()


def pack(path: Place, files: Mapping[str, Content], level: str = "default", *,
         overwrite: bool = False, references: bool = True, parity: int | None = None,
         max_pixels: int | None = None, threads: int | None = None,
         progress: Progress | None = None) -> Report:
    """Makes an archive of arrays, files' bytes or files' paths, by name: all of them, or none.

    A path is followed if it is a symbolic link, like one that is named to the program. A folder is
    stored without its content. Only those who could read every file can read the archive.
    Without `references`, each print is coded alone, which is larger but much quicker.
    `parity` is the percentage of parity by which the archive mends itself; 2 by default.
    In place of `path`, it takes an open binary file, which need not be able to seek.
    """
    call = Call(name_of(path), max_pixels, progress)
    listener = Listener(call, threads, level=level_of(level), no_references=not references,
                        parity=_parity_of(parity))
    return _store(call, path, OVERWRITE if overwrite else CREATE, files, listener)


def add(path: FilePath, files: Mapping[str, Content], level: str = "default", *,
        replace: bool = False, references: bool = True, repair: bool = False,
        dry_run: bool = False, parity: int | None = None, max_pixels: int | None = None,
        threads: int | None = None, progress: Progress | None = None) -> Report:
    """Adds to an archive, or makes one, as pack does.

    With `repair`, it also mends the archive as repair does. A file whose entry was lost then brings
    back the entries that were coded by it. With `dry_run`, it gives its report but changes nothing.
    A `parity` other than the archive's own rewrites the archive.
    """
    call = Call(os.fspath(path), max_pixels, progress)
    listener = Listener(call, threads, level=level_of(level), no_references=not references,
                        replace=replace, repair=repair, dry_run=dry_run, parity=_parity_of(parity))
    return _store(call, path, CHANGE_OR_CREATE, files, listener)


def remove(path: FilePath, *names: str, repair: bool = False, dry_run: bool = False,
           max_pixels: int | None = None, threads: int | None = None,
           progress: Progress | None = None) -> Report:
    """Erases files, or folders with all below them, from an archive.

    With `dry_run`, it gives its report but changes nothing.
    """
    call = Call(os.fspath(path), max_pixels, progress)
    listener = Listener(call, threads, repair=repair, dry_run=dry_run)
    with _writing(call, path, CHANGE, listener) as writer:
        for name in names:
            call("archive_remove", writer, encoded(name))
    return listener.report()


def _folders_above(name: bytes) -> set[bytes]:
    parts = name.split(b"/")
    return {TOP_FOLDER} | {b"/".join(parts[:count]) + b"/" for count in range(1, len(parts))}


def _choose(path: FilePath, entries: Sequence[_structs.Entry],
            names: Sequence[str]) -> list[_structs.Entry]:
    """The named files, all below the named folders, and the folders above those."""
    present = {entry.name for entry in entries}
    holding = {folder for name in present for folder in _folders_above(name)}
    files, folders = set(), set()
    for name in map(encoded, names):
        as_folder = name.rstrip(b"/") + b"/"
        if as_folder in holding:
            folders.add(as_folder)
        elif name in present:
            files.add(name)
        else:
            raise Error(f"{os.fspath(path)}: there is no entry {os.fsdecode(name)!r}", "NOT_FOUND")
    chosen = files | {name for name in present if folders & _folders_above(name)}
    chosen |= {folder for name in chosen for folder in _folders_above(name)}
    return [entry for entry in entries if entry.name in chosen]


def _entries_to_copy(path: FilePath, archive: Handle, names: Sequence[str], repair: bool) -> Any:
    entries = list_entries(path, archive, "archive_list")
    entries += list_entries(path, archive, "archive_list_folders")
    if not repair:
        require_whole(path, archive)
    if names:
        entries = _choose(path, entries, names)
    entries.sort(key=lambda entry: bytes(entry.name))
    return _structs.array_of(_structs.Entry, entries)


def _is_one_file(source: Place, target: Place) -> bool:
    if not isinstance(source, PATH_TYPES) or not isinstance(target, PATH_TYPES):
        return False
    return os.path.exists(target) and os.path.samefile(source, target)


def copy(source: Place, target: Place, *names: str, replace: bool = False,
         repair: bool = False, parity: int | None = None, max_pixels: int | None = None,
         threads: int | None = None, progress: Progress | None = None) -> Report:
    """Copies the named files and folders, or else all, into an archive that need not exist yet.

    No data of an entry that is left out reaches the target. With `repair`, a target that is a
    damaged copy of the source's file is mended from it, even if the source is damaged elsewhere.
    Either may be an open binary file, as for Archive and pack.
    """
    archive = open_archive(source)
    if _is_one_file(source, target):
        raise ArgumentError(f"{name_of(target)}: cannot copy an archive into itself", "ARGUMENT")
    entries = _entries_to_copy(name_of(source), archive, names, repair)
    call = Call(name_of(target), max_pixels, progress)
    listener = Listener(call, threads, replace=replace, repair=repair, parity=_parity_of(parity))
    with _writing(call, target, CHANGE_OR_CREATE, listener) as writer:
        call("archive_copy", writer, archive, entries, len(entries))
    return listener.report()


def repair(path: FilePath, *, max_pixels: int | None = None, threads: int | None = None,
           progress: Progress | None = None) -> Report:
    """Mends what can be mended, and drops the lost entries for good, with a warning for each.

    If there is another copy of the archive, use copy(other, path, repair=True) instead.
    """
    return remove(path, repair=True, max_pixels=max_pixels, threads=threads, progress=progress)
