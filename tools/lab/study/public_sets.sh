#!/bin/sh
# Runs the study of corpus/RESULTS.md: on the paper's six FVC sensors, from DATA/grey.
# Usage: public_sets.sh DATA OUT [OPTION]...      ridgez-lab must be on the PATH.
set -eu

[ $# -ge 2 ] || {
    echo "Usage: $0 DATA OUT [OPTION]..." >&2
    exit 2
}
data=$(cd "$1" && pwd) sets=$2/sets out=$2
shift 2
mkdir -p "$sets"

# The files' own tags say 72 ppi, so each set gets a manifest. The first is studied in depth.
for entry in fvc2002-db3:500 fvc2002-db1:500 fvc2002-db2:569 fvc2004-db1:500 fvc2004-db2:500 \
    fvc2004-db3:512; do
    name=${entry%:*}
    ln -sfn "$data/grey/$name" "$sets/$name"
    {
        echo path,finger,impression,resolution
        for path in "$data/grey/$name"/*.tif; do
            file=${path##*/}
            stem=${file%.tif}
            echo "$name/$file,${stem%_*},${stem#*_},${entry#*:}"
        done
    } >"$sets/$name.csv"
    set -- "$@" "$sets/$name.csv"
done

exec ridgez-lab study --full --out-dir "$out" "$@"
