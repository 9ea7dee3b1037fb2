#!/bin/sh
# ridgez-lab train.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

prints() {
    built_with OPENBLAS
    mkdir prints
    cp "$SOURCE_DIR"/corpus/prints/10[123]_[12].png prints
    PRINT=$SOURCE_DIR/corpus/prints/105_1.png
}

small() {
    ridgez-lab train --hidden 24,16 --rows 4 --radius 4 --batch 1024 --rate 0.02 "$@"
}

training_makes_a_model_that_codes() {
    prints
    expect 0 small --frozen --steps 2 -o weak prints
    expect 0 small --frozen --steps 120 -o strong prints
    printed '^validation: 0\.[12]'
    absent strong.checkpoint
    for model in weak strong; do
        ridgez compress --verify --model $model -o $model.rdz "$PRINT"
    done
    # The page's own statistics make up for much of what a weak model lacks.
    [ $(($(size_of strong.rdz) * 100)) -lt $(($(size_of weak.rdz) * 98)) ] ||
        fail "nothing was learned: $(size_of strong.rdz) bytes against $(size_of weak.rdz)"
    expect 1 ridgez test --model weak strong.rdz
    said 'wrong model'
}

the_seed_decides_the_model() {
    prints
    find prints -type f | sort -r >list
    small -q --steps 5 -o first prints >/dev/null
    small -q --steps 5 -o again --files-from list >/dev/null
    small -q --steps 5 -o other --seed 2 prints >/dev/null
    same first again
    if cmp -s first other; then fail "the seed is ignored"; fi
}

# A round is 1024 of these batches, so the first checkpoint comes halfway.
an_interrupted_run_resumes() {
    prints
    set -- --hidden 4 --rows 1 --radius 2 --batch 1024 --steps 2048 prints
    ridgez-lab train -q -o resumed "$@" >/dev/null &
    until [ -e resumed.checkpoint ] || [ -e resumed ]; do sleep 0.05; done
    kill $! || true
    wait $! 2>/dev/null || true
    [ -e resumed.checkpoint ] || skip "training ended before it could be stopped"
    expect 1 ridgez-lab train -o resumed --seed 2 "$@"
    said 'not a checkpoint of a run with these'
    rm -f resumed
    expect 0 ridgez-lab train -o resumed "$@"
    printed 'resuming at step'
    ridgez-lab train -q -o whole "$@" >/dev/null
    same whole resumed
}

a_channel_model_starts_from_a_plain_one() {
    prints
    small -q --steps 60 -o plain prints >/dev/null
    expect 0 small --steps 150 --channel --start-from plain --pairs 1 -o channel prints
    set -- --given "$SOURCE_DIR/corpus/prints/105_2.png"
    ridgez compress --model plain -o plain.rdz "$PRINT"
    ridgez compress --model channel "$@" -o channel.rdz "$PRINT"
    expect 0 ridgez test --model channel "$@" channel.rdz
    [ "$(size_of channel.rdz)" -lt "$(size_of plain.rdz)" ] || fail "the given print is not used"
    expect 1 small --hidden 8 --start-from plain -o narrow prints
    said 'do not fit'
}

# loss: the validation loss, from the last command's output.
loss() {
    sed -n 's/^validation: \([0-9.]*\).*/\1/p' "$OUT"
}

a_teacher_passes_on_what_it_knows() {
    prints
    small -q --steps 1 --rate 0.000001 -o ignorant prints >/dev/null
    expect 0 small --steps 120 --teacher default -o well prints
    well=$(loss)
    expect 0 small --steps 120 --teacher ignorant -o badly prints
    awk -v well="$well" -v badly="$(loss)" 'BEGIN { exit !(well < 0.3 && badly > 2 * well) }' ||
        fail "the loss is $well with a good teacher, and $(loss) with a bad one"
    expect 1 small --channel --teacher ignorant -o channel prints
    said 'a teacher must match'
    expect 1 small --step 2 --teacher default -o narrow prints
    said 'a teacher must match'
}

threads_share_the_work() {
    prints
    set -- --steps 40 --batch 3072 --teacher fast prints
    expect 0 small -o one "$@"
    one=$(loss)
    small -q -j 5 -o first "$@" >/dev/null
    expect 0 small -j 5 -o again "$@"
    same first again
    awk -v one="$one" -v five="$(loss)" 'BEGIN { exit !(five < 1.05 * one) }' ||
        fail "the loss is $one on one thread, and $(loss) on five"
}

# outcome: the validation loss at the start and at the end, from the last command's output.
outcome() {
    sed -n 's/^began at \([0-9.]*\).*/\1/p; s/^validation: \([0-9.]*\).*/\1/p' "$OUT" | xargs
}

fine_tuning_ends_no_worse() {
    prints
    expect 0 ridgez-lab train --start-from fast --steps 20 --rate 0.1 -o kept prints
    printed 'no step did better'
    outcome | { read -r first last && equal "$first" "$last"; }
    ridgez compress --level fast -o level.rdz "$PRINT"
    ridgez compress --omap none --model kept -o kept.rdz "$PRINT"
    [ "$(size_of kept.rdz)" -le $(($(size_of level.rdz) + 8)) ] || fail "the weights were changed"
    expect 0 ridgez-lab train --start-from fast --steps 100 -o tuned prints
    outcome | awk '{ exit !($2 < $1) }' || fail "nothing was learned: $(outcome)"
}

one_start_of_each_kind() {
    prints
    weights=$SOURCE_DIR/codec/bilevel/weights
    set -- --steps 1 --batch 1024 --level fast prints
    plain=--start-from=$weights/fast_plain.rdzm channel=--start-from=$weights/fast_channel.rdzm
    expect 0 ridgez-lab train -o first "$plain" "$channel" "$@"
    expect 0 ridgez-lab train -o second "$channel" "$plain" "$@"
    same first second
    expect 2 ridgez-lab train -o third "$plain" "$plain" "$@"
    said 'two plain models'
    for level in fast default; do
        expect 0 ridgez-lab train -o $level.rdzm --channel --start-from $level --steps 1 --pairs 1 prints
    done
}

little_memory_hangs_nothing() {
    prints
    need timeout
    limited='ulimit -v 150000 && exec timeout 60 ridgez-lab "$@"'
    if grep -aq '__[at]san_init' "$BUILD_DIR/ridgez-lab"; then skip 'sanitizers need more'; fi
    expect 0 sh -c "$limited" sh --version
    expect 1 sh -c "$limited" sh train -j 2 --steps 1 -o model prints
    said 'memory|cannot load OpenBLAS'
}

fingers_are_split() {
    prints
    expect 1 small -o model prints/101_1.png prints/101_2.png
    said 'a finger each'
    expect 1 small -o model --hold-out 109 prints
    said 'no print is of finger 109'
    expect 2 small -o model --step 3 prints
    absent model
}

# coin_flips FOLDER SEED...: a print of independent pixels, 1 bit each, for each seed.
coin_flips() {
    folder=$1
    shift
    mkdir "$folder"
    for seed; do
        awk -v state="$seed" 'BEGIN {
            print "P1 32 32"
            for (i = 0; i < 32 * 32; i++) print (state = (state * 16807 + 12345) % 2147483647) % 2
        }' >"$folder/${seed}_1.pbm"
    done
}

# verdict MODEL FILE...: prints is_bound.
verdict() {
    ridgez entropy --json --model "$@" | jq -c .total.is_bound
}

a_model_recognises_its_training_prints() {
    built_with OPENBLAS
    need jq
    coin_flips first 1 2
    coin_flips second 3 4
    coin_flips other 5
    expect 0 small --steps 50 --hold-out 2 -o model first
    expect 0 ridgez entropy --json --model model first/1_1.pbm
    json '.total | .bits_per_pixel < 1 and .is_bound == false and .files_seen_in_training == 1'
    equal "$(verdict model first/2_1.pbm)" false
    equal "$(verdict model other/5_1.pbm)" true
    expect 0 ridgez entropy --model model other/5_1.pbm
    printed 'not recognised'
    expect 0 small --steps 1 --start-from model -o tuned second
    equal "$(verdict tuned first/1_1.pbm) $(verdict tuned second/3_1.pbm)" 'false false'
    equal "$(verdict tuned other/5_1.pbm)" true
    expect 0 small --steps 1 --teacher model -o taught second
    equal "$(verdict taught first/1_1.pbm) $(verdict taught other/5_1.pbm)" 'false true'
}

a_start_that_records_nothing_leaves_the_bound_unknown() {
    built_with OPENBLAS
    need jq
    coin_flips prints 1 2
    coin_flips other 5
    released=$SOURCE_DIR/codec/bilevel/weights/fast_plain.rdzm
    equal "$(verdict "$released" other/5_1.pbm)" null
    set -- --steps 1 --batch 1024 --level fast prints
    expect 0 ridgez-lab train --start-from "$released" -o from_file "$@"
    equal "$(verdict from_file other/5_1.pbm)" null
    equal "$(verdict from_file other/5_1.pbm prints/1_1.pbm)" false
    expect 0 ridgez-lab train --start-from fast -o from_level "$@"
    equal "$(verdict from_level other/5_1.pbm)" true
    # Before the CRC, two checksums and their count is the flag for the built-in models' prints.
    equal "$(tail -c 17 from_level | od -An -tu1 -N5 | xargs)" '1 0 0 0 2'
}

every_kind_of_model_records_grey_prints() {
    built_with OPENBLAS
    need jq
    ridgez-lab synth --grey --fingers 3 --impressions 2 --size 120 --out-dir grey
    mv grey/103_* .
    ridgez binarize -q -o bilevel.pbm grey/101_1.png
    expect 0 small --binarize --steps 1 -o plain grey
    expect 0 ridgez-lab train --binarize --kind lut --brief -o table grey
    for model in plain table; do
        equal "$(verdict $model bilevel.pbm)" false
        equal "$(verdict $model --binarize=otsu grey/101_1.png)" false
        equal "$(verdict $model --binarize 103_1.png)" true
    done
    expect 0 small --binarize --channel --pairs 1 --steps 1 -o channel grey
    set -- mi --json --binarize --level fast --pose identity --model channel
    expect 0 ridgez "$@" 103_1.png grey/101_1.png
    json '.seen_in_training and .is_bound == false'
    expect 0 ridgez "$@" 103_1.png 103_2.png
    json '.is_bound'
}

a_model_for_a_given_map_starts_from_a_plain_one() {
    prints
    expect 0 ridgez-lab train --given-map --start-from default --steps 4 --batch 1024 -o mapped prints
    ridgez omap -o map.png "$PRINT"
    expect 0 ridgez compress --verify --model mapped --omap-file map.png -o mapped.rdz "$PRINT"
    # It begins as the plain model, so only its longer header may cost more.
    [ "$(size_of mapped.rdz)" -lt $(($(ridgez compress -c "$PRINT" | wc -c) + 40)) ] ||
        fail 'it did not start from the plain model'
    expect 1 ridgez compress --model mapped -o alone.rdz "$PRINT"
    expect 1 ridgez-lab train --start-from mapped -o plain prints
    expect 2 ridgez-lab train --given-map --channel -o both prints
}

run_tests a_model_for_a_given_map_starts_from_a_plain_one a_teacher_passes_on_what_it_knows \
    threads_share_the_work \
    training_makes_a_model_that_codes the_seed_decides_the_model an_interrupted_run_resumes \
    a_channel_model_starts_from_a_plain_one fingers_are_split fine_tuning_ends_no_worse \
    one_start_of_each_kind little_memory_hangs_nothing a_model_recognises_its_training_prints \
    a_start_that_records_nothing_leaves_the_bound_unknown every_kind_of_model_records_grey_prints
