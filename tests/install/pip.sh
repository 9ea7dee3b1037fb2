#!/bin/sh
# `pip install` of tools/python, offline. It builds the library afresh, so `make check` leaves
# this script to `.ci/run pip`.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

PYTHON=${PYTHON:-python3}
# Unoptimized code compiles much sooner.
export CFLAGS="${CFLAGS:--O0}"

# make_checkout: commits the source as it is now to a new repository, in `checkout`.
make_checkout() {
    need git
    "$PYTHON" -c 'import numpy, setuptools, wheel' || skip 'Python lacks a package'
    "$PYTHON" -c 'import pip' || skip 'Python lacks pip'
    [ -e "$SOURCE_DIR/.git" ] || skip 'the source is not a checkout'
    mkdir checkout
    git -C "$SOURCE_DIR" ls-files -z --cached --others --exclude-standard |
        tar -C "$SOURCE_DIR" --null -T - -cf - | tar -C checkout -xf -
    git -C checkout init -q
    git -C checkout add .
    git -C checkout -c user.name=test -c user.email=test@example.org commit -qm source
}

pip_install() {
    "$PYTHON" -m pip install --no-index --no-build-isolation --no-deps --no-cache-dir \
        --target installed "$@"
}

# The checkout goes first, to show that the module needs nothing of it.
module_works() {
    cp checkout/corpus/prints/101_1.png .
    rm -rf checkout
    [ ! -L installed/ridgez/libridgez ] || fail 'the library is a link'
    [ -f installed/ridgez/py.typed ] || fail 'py.typed is missing'
    grep -qx 'Root-Is-Purelib: false' installed/ridgez-*.dist-info/WHEEL
    expect 0 env PYTHONPATH=installed "$PYTHON" -c 'if True:
        import importlib.metadata, ridgez
        x = ridgez.read("101_1.png")
        assert (ridgez.decompress(ridgez.compress(x, "fast")) == x).all()
        assert importlib.metadata.version("ridgez") == ridgez.__version__
        print(ridgez.__file__)'
    printed 'installed/ridgez/__init__.py$'
}

from_a_checkout() {
    make_checkout
    expect 0 pip_install checkout/tools/python
    equal "$(git -C checkout status --porcelain --ignored)" ''
    module_works
}

from_a_git_url() {
    make_checkout
    expect 0 pip_install "git+file://$PWD/checkout#subdirectory=tools/python"
    module_works
}

what_cannot_work_is_explained() {
    make_checkout
    expect 1 pip_install --editable checkout/tools/python
    said 'leave out -e'
    equal "$(git -C checkout status --porcelain --ignored)" ''
    mkdir -p a/b
    cp -R checkout/tools/python a/b
    expect 1 pip_install a/b/python
    said 'inside the whole source tree'
}

run_tests from_a_checkout from_a_git_url what_cannot_work_is_explained
