#!/bin/sh
# ridgez-lab study, capacity, and train for the paper's models.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

capacity_matches_the_paper() {
    need jq
    expect 0 ridgez-lab capacity --pose-bits 0 --mi 0.0135 --sensor 80x80
    printed '^86\.40 bits.* 1\.02e26 '
    expect 0 ridgez-lab capacity --pose-bits 0 --mi 0.0135 --population 1.07e11
    printed '2714 pixels: about 52x52 .*53x53'
    expect 0 ridgez-lab capacity --pose-bits 0 --mi 0.05 --sensor 500x400
    printed ' 2\.00e3010 '
    expect 0 ridgez-lab capacity --pose-bits 0 --json --mi 0.25 --population 65536
    json '.pixels == 64 and .side == 8 and .bits == 16'
    expect 2 ridgez-lab capacity --mi 0 --sensor 80
    expect 2 ridgez-lab capacity --mi 0.1
    expect 2 ridgez-lab capacity --mi 0.1 --sensor 80 --population 9
}

capacity_pays_for_the_pose() {
    need jq
    expect 0 ridgez-lab capacity --mi 0.0135 --sensor 80x80
    printed '^26\.40 bits'
    printed 'for the average probe'
    expect 0 ridgez-lab capacity --json --mi 0.25 --population 65536
    json '.pose_bits == 60 and .pixels == 304 and .bits == 16'
    expect 0 ridgez-lab capacity --json --mi 0.0135 --sensor 52
    json '.bits == 0 and .population == 1'
}

# The training fingers are blank, so there is nothing to train.
probes_are_identified() {
    built_with OPENBLAS
    need jq
    mkdir prints
    ridges 8 8 1 >prints/1_1.pbm
    ridges 8 8 2 >prints/2_1.pbm
    cp "$SOURCE_DIR"/corpus/prints/10[123]_[12].png prints
    expect 0 env PATH="$BUILD_DIR" ridgez-lab study --level fast --crop 80 --out-dir out prints
    expect 0 cat out/study.json
    json '.tables.probe_rates | length == 1 and (.[0] | .side == 80 and .probes == 3)'
    json '.tables.probe_rates[0] | .rank_1.value == 100 and .rank_1.low < 50'
    json '.tables.probe_rates[0] | .strangers == 12 and .strangers_accepted == 0'
    json '.tables.probe_bits[0] | .mates_10 > 37 and .strangers_most < 0'
    grep -q 'On a probe of 80x80 pixels' out/index.html || fail 'no finding'
}

papers_models_code_whole_prints() {
    built_with OPENBLAS
    set -- "$SOURCE_DIR"/corpus/prints/10[12]_[12].png
    ridgez binarize -q -o x.pbm "$SOURCE_DIR/corpus/prints/108_1.png"
    for kind in 'lut --context 4' 'lr --context 12 --omap'; do
        # shellcheck disable=SC2086 # several words
        expect 0 ridgez-lab train -f -o model --brief --kind $kind "$@"
        printed 'Prints were grouped by their names'
        expect 0 ridgez compress -f --model model -o x.rdz x.pbm
        expect 1 ridgez decompress -o y.pbm x.rdz
        expect 0 ridgez decompress -f --model model -o y.pbm x.rdz
        same x.pbm y.pbm
        [ $((2 * $(size_of x.rdz))) -lt "$(size_of x.pbm)" ] || fail "$kind does not halve a print"
    done
    expect 2 ridgez-lab train -o other --kind lut --context 24 "$@"
    expect 2 ridgez-lab train -o other --kind nn --context 50 "$@"
    expect 2 ridgez-lab train -o other --kind nn --hidden 9 "$@"
    expect 2 ridgez-lab train -o other --omap "$@"
}

bad_data_sets_are_explained() {
    built_with OPENBLAS
    mkdir prints
    ridges 20 20 >prints/thumb.pbm
    expect 1 ridgez-lab study --out-dir out prints
    said "thumb.pbm.*path,finger,impression,resolution"
    print=$SOURCE_DIR/corpus/prints/101_1.png
    printf '"%s",a,1,500\n"%s",b,1,500\n' "$print" "$print" >twice.csv
    expect 1 ridgez-lab study --out-dir out twice.csv
    said 'would share a finger'
    absent out
}

too_little_data_gives_no_number() {
    built_with OPENBLAS
    need jq
    mkdir prints out
    for finger in $(seq 14); do
        ridges 40 40 "$finger" >"prints/${finger}_1.pbm"
    done
    echo mine >out/index.html
    expect 1 ridgez-lab study --out-dir out prints
    equal "$(cat out/index.html)" mine
    expect 0 ridgez-lab study -f --out-dir out prints
    said 'Prints were grouped by their names'
    grep -q 'too little data' out/index.html || fail 'no plain statement'
    expect 0 cat out/study.json
    json '.tables.entropy[0] | .estimate == null and .operational == null and .ridgez == null'
    json '.tables.sets[0] | [.prints, .prints_used, .training_fingers, .test_fingers] == [14, 10, 4, 5]'
}

check_streams() {
    expect 0 cat out/study.json
    json ".streams.count == $(find out/streams -type f | wc -l) and .streams.count > 0"
    json ".streams.bytes == $(cat out/streams/* | wc -c)"
    bytes=$(cat out/streams/set1-"$1"-crop80-* | wc -c)
    json ".tables.entropy[0].$2 | (.value * .pixels / 8 - $bytes | fabs) < 0.01"
    tr -d '"' <out/streams.csv | grep -e '-0001' >first_streams
    while IFS=, read -r stream _ model given _; do
        ridgez test ${model:+--model "out/$model"} ${given:+--given "out/$given"} "out/$stream" ||
            fail "$stream does not decode"
    done <first_streams
}

# The training finger is blank, so only the built-in models have anything to do.
report_is_checkable_and_repeats() {
    built_with OPENBLAS
    need jq
    name="=<b>'\"\`touch ran\`&%s%"
    mkdir "$name"
    ridges 8 8 >"$name/101_1.pbm"
    cp "$SOURCE_DIR"/corpus/prints/10[23]_[12].png "$name"
    expect 0 env --ignore-signal=CHLD ridgez-lab study --keep-streams --out-dir out "$name"
    check_streams ridgez ridgez
    json '.tables.mutual[0].ridgez.value > 0.01 and .tables.control[0].ridgez == null'
    json '.level == "default" and .binarizer == null and .models.plain.built_in == "default"'
    json '.tables.sets[0].set | startswith("=<b>")'
    absent ran
    ! grep -q '=<b>' out/index.html || fail 'a name became markup'
    grep -q "^\"'=<b>'\"\"" out/sets.csv || fail 'a name is not text in the CSV'
    if command -v gnuplot >/dev/null; then
        grep -q '<svg' out/index.html || fail 'no chart'
        ! grep -q 'No chart' out/index.html || fail 'a chart failed'
    fi
    cp out/study.json first.json
    rm out/study-cache/*crop120* out/streams/*crop80-0001*
    for part in out/study-cache/*crop160*; do flip_bit "$part" 9; done
    expect 0 env PATH="$BUILD_DIR" ridgez-lab study --keep-streams --out-dir out "$name"
    same first.json out/study.json
    grep -q 'gnuplot is not installed' out/index.html || fail 'the page does not say why'
    absent out/charts/entropy-1.svg
    check_streams ridgez ridgez
}

# Finger 1 is blank, and the others are grey. The report lies within the set.
the_level_and_the_binarizer_can_be_chosen() {
    built_with OPENBLAS
    need jq convert
    mkdir -p FVC2004/DB2_B/more
    cd FVC2004/DB2_B
    ridges 8 8 >1_1.pbm
    for finger in 2 3; do
        convert "$SOURCE_DIR/corpus/prints/10${finger}_1.png" -crop 112x112+88+136 +repage \
            -blur 0x1 -depth 8 "more/${finger}_1.pgm"
    done
    for options in '' --level=fast --binarize=ridge; do
        expect 0 env PATH="$BUILD_DIR" ridgez-lab study ${options:+"$options"} --out-dir out .
        cat out/study.json >>../reports
    done
    expect 0 jq -s . ../reports
    json 'map(.level + " " + .binarizer) == ["default local", "fast local", "default ridge"]'
    json 'map(.tables.entropy[0].ridgez.value) | .[1] > .[0] and .[2] < .[0]'
    json '.[0].tables | .sets[0].prints == 3 and .beside_the_paper[0].paper_searched == 0.051'
}

# The training fingers are blank, so no model is trained.
the_control_is_also_at_the_identity_pose() {
    built_with OPENBLAS
    need jq
    ridgez-lab synth --fingers 3 --impressions 1 --size 100 --out-dir prints
    ridges 8 8 >prints/1_1.pbm
    ridges 8 8 1 >prints/2_1.pbm
    expect 0 env PATH="$BUILD_DIR" ridgez-lab study --level fast --out-dir out prints
    expect 0 cat out/study.json
    json '.tables.control[0] | .ridgez_at_identity.pixels > .ridgez.pixels'
    json '.tables.control[0].ridgez_at_identity.value < 0'
}

# It trains some sixty models, which takes half a minute of one core.
whole_preview() {
    [ -n "${RIDGEZ_SLOW_TESTS:-}" ] || skip 'set RIDGEZ_SLOW_TESTS=1 to run it'
    built_with OPENBLAS
    need jq gnuplot convert
    mkdir prints
    for print in "$SOURCE_DIR"/corpus/prints/*_[123].png; do
        convert "$print" -crop 156x156+66+114 +repage "prints/${print##*/}"
    done
    expect 0 ridgez-lab study --keep-streams --out-dir out prints
    check_streams nn40-omap operational
    json '[.tables | .entropy, .mutual, .control, .small_area | .. | nulls] == []'
    json '.tables.protocols | length == 6 and all(.searched and .strangers)'
    json '.tables.small_area[2] | .undecodable_strangers.value > 0.005 and .undecodable.value > .causal.value'
    json '[.tables.probe_bits[].side] == [32, 40, 52, 64, 80, 120]'
    json '[.tables.verdicts[] | select(.claim | test("52x52")) | .a.value] | length == 2 and all'
    json '[.tables.capacity | .. | numbers] | min >= 0'
    json '.tables.entropy[0] | .estimate.value < .operational.value'
    json '.tables.mutual[0].estimate.value > .tables.control[0].estimate.value'
    ! grep -Eq 'No chart|data for a chart' out/index.html || fail 'a chart is missing'
    expect 0 ridgez entropy --json --model out/models/set1-nn40-omap.rdzm \
        prints/101_1.png prints/108_1.png
    json '[.files[].seen_in_training] == [true, false]'
}

run_tests capacity_matches_the_paper capacity_pays_for_the_pose probes_are_identified \
    papers_models_code_whole_prints bad_data_sets_are_explained \
    too_little_data_gives_no_number report_is_checkable_and_repeats \
    the_level_and_the_binarizer_can_be_chosen the_control_is_also_at_the_identity_pose \
    whole_preview
