#!/bin/sh
# Installs what is missing, builds, runs the tests, and counts their cases.
# Arguments go to configure.
set -eu
cd "$(dirname "$0")/.."
. tools/setup.sh

install_packages 'build test' 'formats extras'
build "$@"

cd "$BUILD"
find . -name '*.trs' -exec rm {} +
status=0
make -s -j"$CORES" check VERBOSE=1 || status=1
find . -name '*.trs' | awk -f ../tools/count_tests.awk || status=1
exit $status
