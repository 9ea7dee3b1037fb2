#!/bin/sh
# The commands that made the weights of the WSQ models: train.sh DATA OUT_DIR
# They take about 5 minutes on one core. The prints are varied in floating point, so another CPU or
# version gives other weights, about as good. corpus/README.md makes DATA.
#
# The weights see no inked print, no WSQ file and no test finger. Finger 105 only validates.
set -eu
[ $# = 2 ] || { echo "usage: $0 DATA OUT_DIR" >&2 && exit 2; }
grey=$1/grey out=$2
mkdir -p "$out"

# train LEVEL MEGAPIXELS RATE
train() {
    ridgez-lab train --wsq -f -o "$out/$1.rdzw" --level "$1" --megapixels "$2" --rate "$3" \
        --hold-out 105 "$grey"/fvc*db[123]/10[1-4]_*.tif "$grey"/fvc*db4/10[1-4]_[1-2].tif \
        "$grey"/fvc*db[123]/105_1.tif
}

train fast 500 0.0005
train default 1000 0.0005
