"""What a call that handles many entries of an archive tells of each."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Optional

from . import _structs
from ._help import Concise
from ._library import Call, text_of, thread_count

# The values of ridgez_event_kind, in order.
EVENTS = "stored replaced removed same changed new missing corrected lost failed warning".split()
TROUBLE = {"changed", "new", "missing", "lost", "failed"}


@dataclass(frozen=True)
class Event(metaclass=Concise):
    """What became of an entry.

    `event` is "stored", "replaced", "removed", "same", "changed", "new", "missing", "corrected",
    "lost", "failed" or "warning". The name is None for lost entries whose names are lost too.
    """

    name: Optional[str]
    event: str
    text: Optional[str]


@dataclass(frozen=True)
class Report(metaclass=Concise):
    """The events of a call in the order of their names, and the `total` of each kind.

    `ok` is False if an entry differs, is lost or could not be read.
    """

    ok: bool
    total: dict[str, int]
    events: list[Event] = field(repr=False)

    def names(self, event: str) -> list[Optional[str]]:
        """The entries that had this kind of event."""
        if event not in EVENTS:
            raise ValueError(f"an event is one of {', '.join(EVENTS)}, not {event!r}")
        return [each.name for each in self.events if each.event == event]


@dataclass(frozen=True)
class CheckReport(Report):
    """The state of an archive, under the names of `ridgez test --json`.

    `ok` is False if it needs repair. `index` is "sound", "mended" or "incomplete".
    """

    index: str
    entries: int
    lost: int
    corrected: int
    missing: int
    damaged_bytes: int
    unfinished_bytes: int
    parity_bytes: int
    unprotected_bytes: int
    mended_bytes: int
    parity_used: float


class Listener:
    """Makes the options of a call on an archive, and gathers the call's events."""

    def __init__(self, call: Call, threads: Optional[int], **options: Any) -> None:
        self.events: list[Event] = []
        events = self.events

        def notify(_: None, pointer: Any) -> None:
            found = pointer.contents
            name = None if found.name is None else os.fsdecode(found.name)
            text = None if found.text is None else text_of(found.text)
            events.append(Event(name, EVENTS[found.kind], text))
            if text is not None:
                call.hear(found.status, text if name is None else f"{name}: {text}")

        self.options = _structs.ArchiveOptions(
            monitor=call.monitor(), notify=call.callback(_structs.NOTIFY, notify),
            threads=thread_count(threads), max_pixels=call.max_pixels, **options)

    def report(self) -> Report:
        events = sorted(self.events, key=lambda each: os.fsencode(each.name or ""))
        total = Counter(each.event for each in events)
        return Report(ok=TROUBLE.isdisjoint(total), total=dict(total), events=events)
