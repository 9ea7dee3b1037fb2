#!/bin/sh
# The commands that made the built-in models: train.sh DATA OUT_DIR
# They take about 170 minutes on one core, and resume if stopped. Training is in floating point and
# channel models follow the aligner, so another CPU or version gives other weights of like worth.
# STEPS=N trains each model for only N steps, to try the script. corpus/README.md makes DATA.
set -eu
[ $# = 2 ] || { echo "usage: $0 DATA OUT_DIR" >&2 && exit 2; }
data=$1 out=$2 here=$(dirname "$0")
# shellcheck source=codec/bilevel/weights/prints.sh
. "$here/prints.sh"
for method in local otsu; do
    [ -d "$data/bilevel/$method" ] ||
        { echo "$0: no $data/bilevel/$method; corpus/make_bilevel.py makes it" >&2 && exit 1; }
done
[ -d "$data/bilevel/nbis" ] || echo "$0: no $data/bilevel/nbis, so training without it" >&2
[ -e "$out/variants/type" ] || "$here/variants.sh" "$data/grey" "$out/variants" 3

# train NAME OPTION... reads its list of prints from standard input. Finger 105 only validates.
train() {
    model=$out/$1.rdzm
    shift
    [ -e "$model" ] || ridgez-lab train -o "$model" --files-from - --hold-out 105 --batch 8192 "$@" \
        ${STEPS:+--steps "$STEPS"}
}

plain() {
    plain_prints "$data/bilevel" "$out/variants" | train "$@"
}

# channel NAME START OPTION...
channel() {
    name=$1 start=$out/$2.rdzm
    shift 2
    channel_prints "$data/bilevel" | train "$name" --channel --pairs 4 --start-from "$start" "$@"
}

plain fast_plain --level fast --steps 25000 --rate 0.006
plain default_plain --steps 45000 --rate 0.004
plain best_plain --level best --steps 45000 --rate 0.003

# One model reads a given orientation map, for every level. It serves only to measure prints, so it
# ends its training on real ones.
plain map_start --given-map --start-from "$out/default_plain.rdzm" --steps 80000 --rate 0.004
real_prints "$data/bilevel" |
    train map_plain --given-map --start-from "$out/map_start.rdzm" --steps 16000 --rate 0.001

# Aligning takes longer than a small network does, so a channel has the next level's network.
channel fast_channel default_plain --steps 6000 --rate 0.003
channel best_channel best_plain --level best --steps 16000 --rate 0.002
channel default_channel best_channel --rows 10 --hidden 256,128,64 --steps 600 --rate 0.0003

# The default level's channel is distilled from that one. It needs mates of the variants too.
for first in 3 4; do
    [ -e "$out/mates/done_$first" ] || "$here/variants.sh" "$data/grey" "$out/mates" $first
    touch "$out/mates/done_$first"
done
distil() {
    many_channel_prints "$data/bilevel" "$out/mates" | train "$@" --channel --pairs 7 \
        --teacher "$out/default_channel.rdzm" --hidden 128,64 --window 4,3,3
}
distil distilled_start --steps 40000 --rate 0.005
distil distilled_channel --start-from "$out/distilled_start.rdzm" --steps 44000 --rate 0.002
