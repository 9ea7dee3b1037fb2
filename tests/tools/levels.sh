#!/bin/sh
# The option --level: each command codes at the level that it is given, and reports it.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

LEVELS='fast default best'

prints() {
    need jq
    cp "$SOURCE_DIR/tests/golden/images/moved1.pbm" x.pbm
    cp "$SOURCE_DIR/tests/golden/images/moved2.pbm" y.pbm
}

streams_record_their_level() {
    prints
    for level in $LEVELS; do
        for given in '' --given=y.pbm; do
            ridgez compress -f --level "$level" ${given:+"$given"} x.pbm
            expect 0 ridgez info --json x.pbm.rdz
            json ".files[0] | .level == \"$level\" and .conditional == (\"$given\" != \"\")"
            expect 0 ridgez info x.pbm.rdz
            printed "^  level +$level$"
            expect 0 ridgez decompress -c ${given:+"$given"} x.pbm.rdz
            same "$OUT" x.pbm
        done
    done
}

entropy_and_mi_count_that_level() {
    prints
    for level in $LEVELS; do
        ridgez compress -f --level "$level" -o alone x.pbm
        ridgez compress -f --level "$level" --given y.pbm -o given x.pbm
        expect 0 ridgez entropy --json --level "$level" x.pbm
        json ".level == \"$level\" and .total.bytes == $(size_of alone)"
        expect 0 ridgez mi --json --level "$level" x.pbm y.pbm
        json "[.level, .bytes_alone, .bytes_given] == [\"$level\", $(size_of alone), $(size_of given)]"
    done
}

an_archive_mixes_levels() {
    prints
    ridges 60 60 >z.pbm
    ridgez pack --level best a.rdza x.pbm
    ridgez add --level fast a.rdza y.pbm
    ridgez add a.rdza z.pbm
    expect 0 ridgez list --json a.rdza
    json '[.entries[].level] == ["best", "fast", "default"]'
    expect 0 ridgez list -v a.rdza
    printed ' fast .* y\.pbm'
    expect 0 ridgez test a.rdza
}

a_model_file_has_no_level() {
    prints
    model=$SOURCE_DIR/tests/golden/v1/step4.rdzm
    for command in compress entropy; do
        expect 2 ridgez $command --level fast --model "$model" x.pbm
        said '--level .* --model'
    done
    ridgez compress --model "$model" x.pbm
    expect 0 ridgez info --json x.pbm.rdz
    json '.files[0] | .level == null and .model == "file"'
}

run_tests streams_record_their_level entropy_and_mi_count_that_level an_archive_mixes_levels \
    a_model_file_has_no_level
