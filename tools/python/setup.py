"""Builds the module for pip, with the shared library inside it.

The project's own configure and make build the library, so its sources and flags are listed only
there. All the work is done in a scratch folder, since pip runs this inside the user's checkout.
"""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.editable_wheel import editable_wheel

TOP = Path(__file__).resolve().parents[2]
LIBRARY = "ridgez.libridgez"

# Makefile.am includes a list from each of these folders.
SOURCES = "configure.ac", "Makefile.am", "lib", "codec", "tools", "tests"
# A tarball has these, so that it builds without autotools.
GENERATED = "aclocal.m4", "config.h.in", "configure", "Makefile.in", ".aux"
# A build inside the checkout leaves these, and make would take them for its own.
LEFTOVERS = shutil.ignore_patterns("*.o", "*.lo", "*.la", ".deps", ".libs", ".dirstamp")


def read_version() -> str:
    if not (TOP / "configure.ac").is_file():
        raise SystemExit("ridgez: this folder builds only inside the whole source tree, since it "
                         "needs the library's sources; install from a checkout or a git URL")
    (version,) = re.findall(r"AC_INIT\(\[ridgez\], \[(.*?)\]", (TOP / "configure.ac").read_text())
    return str(version)


def copy_from_top(names: tuple[str, ...], folder: Path) -> None:
    """The copies keep their times, so that make sees no reason to run autotools."""
    for name in names:
        if (TOP / name).is_dir():
            shutil.copytree(TOP / name, folder / name, symlinks=True, ignore=LEFTOVERS)
        else:
            shutil.copy2(TOP / name, folder / name)


def run(folder: Path, *command: str) -> None:
    try:
        subprocess.run(command, cwd=folder, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"ridgez: {error}\nThe build needs a C compiler, make, autoconf, "
                         "automake, libtool, pkg-config, zlib and libpng; see README.md") from None


def build_library(folder: Path, destination: Path) -> None:
    copy_from_top(SOURCES, folder)
    is_tarball = (TOP / "configure").exists() and not (TOP / ".git").exists()
    if is_tarball:
        copy_from_top(GENERATED, folder)
    else:
        run(folder, "autoreconf", "--install")
    run(folder, "./configure", "--quiet", "--disable-static", "--disable-dependency-tracking",
        "--without-openblas")
    run(folder, os.environ.get("MAKE", "make"), f"-j{os.cpu_count() or 1}", "module-library")
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(folder / "module-library", destination)


class BuildLibrary(build_ext):  # type: ignore[misc]
    """The library counts as an extension, so that the wheel is marked for this platform."""

    def get_ext_filename(self, name: str) -> str:
        return os.path.join(*name.split("."))

    def run(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            build_library(Path(folder), Path(self.get_ext_fullpath(LIBRARY)))


class RefuseEditable(editable_wheel):  # type: ignore[misc]
    """An editable module would need the library inside the checkout."""

    def run(self) -> None:
        raise SystemExit("ridgez: an editable install is not possible; leave out -e")


with tempfile.TemporaryDirectory() as scratch:
    setup(version=read_version(), packages=["ridgez"], package_data={"ridgez": ["py.typed"]},
          ext_modules=[Extension(LIBRARY, sources=[])],
          cmdclass={"build_ext": BuildLibrary, "editable_wheel": RefuseEditable},
          options={"build": {"build_base": scratch}, "egg_info": {"egg_base": scratch}})
