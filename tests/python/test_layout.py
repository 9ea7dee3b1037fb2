"""The module's copies of the headers' structures, statuses and limits agree with the compiler."""

import ctypes
import os
import re
import shlex
import subprocess
import unittest

from ridgez import _codec, _events, _identify, _library, _omap, _pages, _structs


def claims():
    for name, struct in vars(_structs).items():
        if isinstance(struct, type) and hasattr(struct, "_fields_"):
            c_name = "ridgez" + re.sub("[A-Z]", lambda m: "_" + m[0].lower(), name)
            yield f"sizeof({c_name}) == {ctypes.sizeof(struct)}"
            for member, kind in struct._fields_:
                yield f"offsetof({c_name}, {member}) == {getattr(struct, member).offset}"
                yield f"sizeof(({c_name} *)0)->{member} == {ctypes.sizeof(kind)}"
    for value, name in enumerate(_library.STATUSES[1:], 1):
        yield f"RIDGEZ_ERROR_{name} == {value}"
    for value, name in enumerate(_events.EVENTS):
        yield f"RIDGEZ_EVENT_{name.upper()} == {value}"
    for value, name in enumerate(_omap.OMAPS):
        yield f"RIDGEZ_OMAP_{name.upper()} == {value}"
    for name in ("FORMAT_UNKNOWN", "NOT_RECOGNISED", "NOT_RECORDED", "RECOGNISED", "PAIR_MATES",
                 "PAIR_CONTROL", "PAIR_CONTROL_AT_IDENTITY"):
        yield f"RIDGEZ_{name} == {getattr(_structs, name)}"
    yield f"RIDGEZ_DEFAULT_TOP == {_identify.DEFAULT_TOP}"
    yield f"RIDGEZ_MAX_SIDE == {_pages.MAX_SIDE}"
    yield f"RIDGEZ_DEFAULT_MAX_PIXELS == {_library.DEFAULT_MAX_PIXELS}"
    yield f"RIDGEZ_MAX_FILE == {_codec.MAX_FILE}"


def compile_claims(lines):
    source = "#include <ridgez.h>\n" + "".join(f'_Static_assert({c}, "{c}");\n' for c in lines)
    top = os.environ["SOURCE_DIR"]
    command = shlex.split(os.environ.get("CC", "cc"))
    return subprocess.run(command + [f"-I{top}/codec/include", "-fsyntax-only", "-xc", "-"],
                          input=source, text=True, capture_output=True)


class Layout(unittest.TestCase):
    def test_agrees_with_the_headers(self):
        lines = list(claims())
        self.assertGreater(len(lines), 200)
        result = compile_claims(lines)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotEqual(compile_claims(["sizeof(ridgez_image) == 1"]).returncode, 0)
