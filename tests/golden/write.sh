#!/bin/sh
# Writes the streams of streams.txt that are missing; `make golden` runs it. Those of a released
# format stand for users' files, and are never written again.
#
# The model files in v1/ are tiny, and between them have every option of a model's shape. The wild
# ones have random weights over their whole range.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
. "$SOURCE_DIR/tests/golden/cases.sh"
set -e

stream() {
    file=$1 image=$2
    shift 2
    mkdir -p "${file%/*}"
    [ -e "$file" ] || "$BUILD_DIR/tests/golden/check" "$file" "$image" --write "$@"
}

each_stream stream
