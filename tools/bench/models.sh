#!/bin/bash
# What the parts of a model are worth, and what unseen data costs it, as Markdown:
#     models.sh parts|unseen DATA VARIANTS
# VARIANTS is from codec/bilevel/weights/variants.sh, and DATA/peers.tsv has other codecs' sizes by file.
# It trains brief models of the default design. ridgez and ridgez-lab must be on the PATH.
set -euo pipefail
shopt -s inherit_errexit
[[ $# = 3 && $1 =~ ^(parts|unseen)$ ]] || { echo "usage: $0 parts|unseen DATA VARIANTS" >&2 && exit 2; }
data=$2 variants=$3
# shellcheck source=codec/bilevel/weights/prints.sh
. "$(dirname "$0")/../../codec/bilevel/weights/prints.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# train NAME LEFT_OUT OPTION...: LEFT_OUT is a regular expression of paths.
train() {
    plain_prints "$data/bilevel" "$variants" | grep -Ev "$2" |
        ridgez-lab train -q -o "$work/$1" --files-from - --hold-out 105 --steps 4000 --batch 4096 \
            "${@:3}" >/dev/null
}

# sizes MODEL PATTERN [OPTION...]: our bytes, JBIG1's and paq8px's for the bench files that match.
sizes() {
    tail -n +2 "$data/peers.tsv" | awk -v wanted="$2" '$1 ~ wanted { print $1, $7, $9 }' |
        while read -r file jbig paq; do
            ridgez compress -c --model "$work/$1" "${@:3}" "$data/$file" >"$work/stream"
            ridgez test --model "$work/$1" "$work/stream"
            echo "$(wc -c <"$work/stream") $jbig $paq"
        done | awk '{ for (i = 1; i <= 3; i++) sum[i] += $i } END { print sum[1], sum[2], sum[3] }'
}

# part NAME MODEL [OPTION...]
part() {
    printf '%s\t' "$1"
    sizes "$2" . "${@:3}"
}

NOTHING='^$' LONGER=(--steps 12000 --batch 8192)

weigh_parts() {
    train whole "$NOTHING"
    train frozen "$NOTHING" --start-from "$work/whole" --steps 1 --rate 0.000001 --frozen
    train narrow "$NOTHING" --rows 4 --radius 4
    train shallow "$NOTHING" --hidden 64
    train untextured "$NOTHING" --level fast --rows 8 --radius 10 --hidden 64,32 --frozen
    printf '| Model | Bytes | Against JBIG1 | Growth, %% |\n|---|--:|--:|--:|\n'
    {
        part 'The default design' whole
        part 'No map' whole --omap none
        part 'No adaptation' frozen
        part 'No adaptation, map or local texture' untextured --omap none
        part 'A context of 4 rows and 4 columns' narrow
        part 'One hidden layer' shallow
    } | awk -F '\t' '{ split($2, n, " ") } NR == 1 { whole = n[1] }
        { printf "| %s | %d | %.3f | %.1f |\n", $1, n[1], n[1] / n[2], 100 * n[1] / whole - 100 }'
}

# unseen SENSOR BINARIZER
unseen() {
    train "$1" "/$1/|/$2/" "${LONGER[@]}"
    for files in "/$1/" "/$2/" "/$2/$1/"; do
        seen=$(sizes seen "$files")
        left_out=$(sizes "$1" "$files")
        echo "$1 $2 $files $seen $left_out"
    done | awk '{
        printf "| `%s`, `%s` | `%s` | %d | %d | %.1f | %.3f |\n", $1, $2, substr($3, 2, length($3) - 2),
            $4, $7, 100 * $7 / $4 - 100, $7 / $9
    }'
}

weigh_unseen() {
    train seen "$NOTHING" "${LONGER[@]}"
    printf '| Left out | Files | Bytes if seen | Unseen | Loss, %% | Against paq8px |\n|---|---|--:|--:|--:|--:|\n'
    unseen fvc2002-db3 nbis
    unseen fvc2004-db3 otsu
}

"weigh_$1"
