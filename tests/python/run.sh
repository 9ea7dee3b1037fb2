#!/bin/sh
# The tests of the Python module, over the shared library of this build.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

PYTHON=${PYTHON:-python3}

the_module_works() {
    library=$(sed -n "s/^dlname='\(.*\)'/\1/p" "$BUILD_DIR/libridgez.la")
    [ -n "$library" ] || skip 'no shared library was built'
    if [ "$PYTHON" = : ] || ! "$PYTHON" -c 'import numpy'; then skip 'Python lacks NumPy'; fi
    cp -R "$SOURCE_DIR/tools/python/ridgez" .
    chmod u+w ridgez
    ln -s "$BUILD_DIR/.libs/$library" ridgez/libridgez
    PYTHONPATH=$PWD "$PYTHON" -B -m unittest discover -s "$SOURCE_DIR/tests/python"
}

run_tests the_module_works
