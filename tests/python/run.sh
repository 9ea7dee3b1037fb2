#!/bin/sh
# The tests of the Python module, over the shared library of this build.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

PYTHON=${PYTHON:-python3}

# passes NAME: runs test_NAME.py. What a file needs is checked here, because unittest counts a case
# that it skips as passed.
passes() {
    library=$(sed -n "s/^dlname='\(.*\)'/\1/p" "$BUILD_DIR/libridgez.la")
    [ -n "$library" ] || skip 'no shared library was built'
    if [ "$PYTHON" = : ] || ! "$PYTHON" -c 'import numpy'; then skip 'Python lacks NumPy'; fi
    cp -R "$SOURCE_DIR/tools/python/ridgez" .
    chmod u+w ridgez
    ln -s "$BUILD_DIR/.libs/$library" ridgez/libridgez
    expect 0 env PYTHONPATH="$PWD:$SOURCE_DIR/tests/python" "$PYTHON" -B -m unittest "test_$1"
    said '^Ran [1-9]'
    said '^OK$'
}

the_structures_match_the_headers() {
    passes layout
}

prints_are_coded_and_measured() {
    passes prints
}

figures_by_finger_are_the_programs() {
    passes by_finger
}

arrays_mean_what_files_do() {
    passes arrays
}

archives_are_read_and_changed() {
    passes archives
}

archives_are_copied_compared_and_repaired() {
    passes archive_tools
}

bits_are_coded_by_their_chances() {
    passes coder
}

a_function_can_be_the_model() {
    passes own_models
}

calls_share_their_options() {
    passes calls
}

the_examples_of_the_manual_work() {
    passes manual
}

the_orientation_map_is_the_programs() {
    passes omap
}

masks_crops_and_poses_are_the_programs() {
    passes regions
}

probes_are_identified() {
    passes identify
}

an_interrupt_stops_a_call() {
    passes interrupts
}

a_training_print_gives_no_bound() {
    built_with OPENBLAS
    passes training
}

pillow_opens_streams() {
    if [ "$PYTHON" = : ] || ! "$PYTHON" -c 'import PIL'; then skip 'Python lacks Pillow'; fi
    passes pillow
}

run_tests the_structures_match_the_headers prints_are_coded_and_measured \
    figures_by_finger_are_the_programs arrays_mean_what_files_do archives_are_read_and_changed \
    archives_are_copied_compared_and_repaired bits_are_coded_by_their_chances \
    a_function_can_be_the_model calls_share_their_options the_examples_of_the_manual_work \
    the_orientation_map_is_the_programs masks_crops_and_poses_are_the_programs \
    probes_are_identified an_interrupt_stops_a_call a_training_print_gives_no_bound \
    pillow_opens_streams
