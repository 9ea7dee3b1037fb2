#!/bin/bash
# `make bench`: measures ridgez beside its peers, and prints Markdown.
set -euo pipefail
shopt -s inherit_errexit nullglob
export LC_ALL=C

usage() {
    cat >&2 <<END
bench: $1
usage: make bench DATA=FOLDER [PARTS='sizes libraries commands']
The parts fax, sources and large run only if named.
The parts grey and wsq take grey prints and WSQ files. If no part is named, each runs last where
FOLDER has grey/fvc2002-db1 or wsq/.
The part costs times every command, beside the program that BASELINE names. It runs only if named,
and needs the public sets.
FOLDER holds bi-level prints at any depth, or has the bench set as
bilevel/BINARIZER/SET/FINGER_1.pbm. A relative path starts from the build folder.
END
    exit 2
}

# have PROGRAM PACKAGE: true if it is installed; if not, the report says so at its end.
have() {
    type -P "$1" >/dev/null && return
    echo "Skipped what needs \`$1\` (Debian: $2)." >>"$work/skipped"
    return 1
}

# Fills `originals`, and `groups` with the binarizer of each, where that is known.
find_prints() {
    originals=("$1"/bilevel/*/fvc200[24]-db[123]/1{0[6-9],1[0]}_1.pbm)
    groups=("${originals[@]%/*/*}")
    groups=("${groups[@]##*/}")
    ((${#originals[@]})) || mapfile -d '' originals < <(
        find -L "$1" -type f ! -name '.*' -regextype posix-extended \
            -iregex '.*\.(p[bgn]m|png|tiff?|bmp)' -print0 | sort -z
    )
}

# Every codec gets the same pixels as raw PBM, with no resolution and no text. A grey image
# stops the run.
copy_prints() {
    mkdir "$work/prints"
    for i in "${!originals[@]}"; do
        prints[i]=$work/prints/$i.pbm
        ridgez compress -f --level fast --strip -o "$work/copy.rdz" "${originals[i]}"
        ridgez decompress -q -o "${prints[i]}" "$work/copy.rdz" ||
            { echo "${originals[i]} is not bi-level" >&2 && exit 1; }
    done
}

part_libraries() {
    have ridgez-bench 'libjbig-dev, and configure again' || return 0
    printf '\n### Time through the libraries\n\n'
    ridgez-bench "${prints[@]}"
}

# Tiles of the first print fill an image of 64 Mpixel.
part_large() {
    have ridgez-bench 'libjbig-dev, and configure again' && have pnmtile netpbm || return 0
    pnmtile 8192 8192 "${prints[0]}" >"$work/large.pbm"
    printf '\n### One print, and tiles of it\n\n'
    ridgez-bench "${prints[0]}"
    echo
    ridgez-bench "$work/large.pbm"
}

part_grey() {
    bash "$(dirname "$0")/grey.sh" "$data"
}

part_costs() {
    "${PYTHON:-python3}" "$(dirname "$0")/costs.py" "$data"
}

part_wsq() {
    bash "$(dirname "$0")/wsq.sh" "$data"
}

# shellcheck source=tools/bench/codecs.sh
. "$(dirname "$0")/codecs.sh"
# shellcheck source=tools/bench/sizes.sh
. "$(dirname "$0")/sizes.sh"
# shellcheck source=tools/bench/sources.sh
. "$(dirname "$0")/sources.sh"
# shellcheck source=tools/bench/commands.sh
. "$(dirname "$0")/commands.sh"

[ -d "${1-}" ] || usage "DATA ('${1-}') is not a folder"
data=$(realpath -- "$1")
case ${*:2} in grey | wsq) exec bash "$(dirname "$0")/$2.sh" "$data" ;; esac
find_prints "$data"
((${#originals[@]})) || usage "no images in '$1'"
shift
if (($# == 0)); then
    set -- sizes libraries commands
    [ ! -d "$data/grey/fvc2002-db1" ] || set -- "$@" grey
    [ ! -d "$data/wsq" ] || set -- "$@" wsq
fi
for part; do
    declare -F "part_$part" >/dev/null || usage "there is no part '$part'"
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
copy_prints
cpu=$(sed -n '/^model name/ { s/.*: //p; q }' /proc/cpuinfo 2>/dev/null || true)
echo "${#prints[@]} prints; $(ridgez --version | sed -n 1p); ${cpu:-$(uname -m)}."
for part; do
    "part_$part"
done
[ ! -e "$work/skipped" ] || { echo && sort -u "$work/skipped"; }
