#!/bin/sh
# The commands that made the weights of the grey models: train.sh DATA OUT_DIR [LEVEL...]
# They take about 8 minutes on one core. The crops are varied in floating point, so another CPU or
# version gives other weights, about as good. corpus/README.md makes DATA.
#
# The first stage sees three real sensors, and so its weights, LEVEL.first.rdzg, show how the codec
# does on the other three. The second sees all six. Neither sees Neurotechnology's two sensors, or
# a test finger. Finger 105 only validates.
set -eu
[ $# -ge 2 ] || { echo "usage: $0 DATA OUT_DIR [LEVEL...]" >&2 && exit 2; }
grey=$1/grey out=$2
shift 2
[ $# -gt 0 ] || set -- fast default best
mkdir -p "$out"

# train NAME MEGAPIXELS OPTION...
train() {
    weights=$out/$1.rdzg megapixels=$2
    shift 2
    [ ! -e "$weights" ] || return 0
    ridgez-lab train --grey -f -o "$weights.part" --level "$level" --megapixels "$megapixels" \
        --hold-out 105 "$@" "$grey"/fvc*db4/10[1-4]_[1-3].tif
    mv "$weights.part" "$weights"
}

for level; do
    case $level in
    fast) first=30 second=60 rate=0.001 ;;
    default) first=30 second=80 rate=0.0006 ;;
    *) first=25 second=45 rate=0.0004 ;;
    esac
    train "$level.first" $first --rate $rate \
        "$grey"/fvc2002-db[13]/10[1-4]_*.tif "$grey"/fvc2004-db1/10[1-4]_*.tif \
        "$grey"/fvc2002-db[13]/105_1.tif "$grey"/fvc2004-db1/105_1.tif
    train "$level" $second --rate $rate --seed 2 --start-from "$out/$level.first.rdzg" \
        "$grey"/fvc*db[123]/10[1-4]_*.tif "$grey"/fvc*db[123]/105_1.tif
done
