# shellcheck shell=sh
# The golden files, for the scripts that make and check them. Source it after support/shell.sh.

GOLDEN=$SOURCE_DIR/tests/golden

# each_stream COMMAND: runs `COMMAND STREAM IMAGE [OPTION...]` in images/ for each stream. $given,
# $model and $map are then the paths that decoding needs, or empty.
each_stream() {
    cd "$GOLDEN/images" || exit
    while read -r stream image options <&3; do
        [ "$stream" != '#' ] || continue
        given='' model='' map=''
        # shellcheck disable=SC2034 # for the command
        for option in $options; do
            case $option in
            --given=*) given=${option#*=} ;;
            --model=*) model=${option#*=} ;;
            --omap-file=*) map=${option#*=} ;;
            esac
        done
        # shellcheck disable=SC2086 # a list of words
        "$1" "$GOLDEN/$stream" "$image" $options
    done 3<"$GOLDEN/streams.txt"
}
