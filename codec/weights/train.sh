#!/bin/sh
# The commands that made the built-in models: train.sh DATA/bilevel OUT_DIR
# They take about 45 minutes on one core, and resume if stopped. Training is in floating point and
# the channel model follows the aligner, so another CPU or version gives other weights of like worth.
set -eu
[ $# = 2 ] || { echo "usage: $0 DATA/bilevel OUT_DIR" >&2 && exit 2; }
mkdir -p "$2"
out=$(cd "$2" && pwd)
cd "$1"

# train NAME OPTION... reads its list of prints from standard input.
train() {
    model=$out/$1.rdzm
    shift
    [ -e "$model" ] || ridgez-lab train -o "$model" --files-from - --seed 1 --batch 4096 "$@"
}

# Every print of a binarizer but those of the test fingers: FVC's 106-110, and person 017.
training_prints() {
    printf '%s\n' "$1"/fvc*/10[1-5]_*.pbm "$1"/uareu/*.pbm "$1"/crossmatch/*.pbm | grep -v /017_
}

for binarizer in local nbis otsu; do training_prints $binarizer; done |
    train plain --hold-out 105,013_3 --hidden 64,64,32 --steps 40000 --rate 0.004

{
    training_prints local
    printf '%s\n' nbis/fvc*db[123]/10[13]_*.pbm otsu/fvc*db[123]/10[24]_*.pbm
    for set in nbis/uareu nbis/crossmatch otsu/uareu otsu/crossmatch; do
        printf '%s\n' $set/012_[34]_*.pbm
    done
} | train broad --hold-out 105,013_3 --hidden 192,96,32 --steps 20000 --rate 0.004 \
    --channel --pairs 3 --start-from "$out/plain.rdzm"

# The clean Neurotechnology prints outnumber the rest, so the last steps are on the harder sensors.
printf '%s\n' local/fvc*db[123]/10[1-5]_*.pbm nbis/fvc*db[123]/101_[1-4].pbm \
    otsu/fvc*db[123]/102_[1-4].pbm |
    train channel --hold-out 105 --hidden 192,96,32 --steps 2500 --rate 0.0007 \
        --channel --pairs 4 --start-from "$out/broad.rdzm"
