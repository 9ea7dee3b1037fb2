#!/bin/sh
# The manual pages agree with --help and with the headers.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# options_in_help PROGRAM: a line `COMMAND --NAME [-LETTER]` for each option.
options_in_help() {
    for command in '' $(commands_of "$1"); do
        "$1" ${command:+"$command"} --help |
            sed -n "s/^  \(-.\|  \). \(--[a-z-]*\).*/${command:-any} \2 \1/p"
    done
}

pages_of() {
    cat "$SOURCE_DIR/man/$1.1"
    [ "$1" != ridgez ] || cat "$SOURCE_DIR/man/ridgez-archive.1" "$SOURCE_DIR/man/ridgez-measure.1"
}

# options_in_manual PROGRAM: a line `COMMAND defined|named OPTION` for each mention. Outside the
# section of a command, COMMAND is `any`.
options_in_manual() {
    pages_of "$1" | sed 's/\\-/-/g; s/\\f./ /g' | awk -v commands="$(commands_of "$1")" '
        BEGIN { for (i = split(commands, names); i; i--) known[names[i]] }
        /^\.SH/ { chapter = tolower($2) in known ? tolower($2) : "any" }
        /^\.S[HS]/ { scope = $2 in known ? $2 : chapter }
        {
            for (i = split($0, words, /[^A-Za-z0-9-]+/); i; i--)
                if (words[i] ~ /^-(-[a-z-]+|[A-Za-z0-9])$/)
                    print scope, previous ~ /^\.T[PQ]/ ? "defined" : "named", words[i]
            previous = $0
        }'
}

the_manual_has_every_option() {
    for program in ridgez ridgez-lab; do
        options_in_manual $program >manual
        options_in_help $program >help
        grep -q ' --jobs -j$' help
        while read -r command name letter; do
            grep -Eqx "($command .*|any defined) ($name|${letter:-$name})" manual ||
                fail "$program(1) lacks $command $name"
        done <help
    done
}

the_manual_has_no_other_option() {
    for program in ridgez $(has_feature OPENBLAS && echo ridgez-lab); do
        options_in_manual "$program" | grep ' defined ' >manual
        options_in_help "$program" >help
        while read -r command _ name; do
            grep -Eq "^$(echo "$command" | sed 's/^any$/[a-z]+/')( .*)? $name( |$)" help ||
                fail "$program(1) has $command $name, but --help does not"
        done <manual
    done
}

public_names() {
    sed 's/\\f./ /g' "$@" | grep -Eow '(ridgez|RIDGEZ)_[A-Za-z0-9_]+' | sort -u
}

LEFT_TO_THE_HEADERS='_H$|^ridgez_(types|entropy)$|^RIDGEZ_(FORMAT|UNIT)_'

the_manual_has_every_public_name() {
    public_names "$SOURCE_DIR"/codec/include/*.h >declared
    public_names "$SOURCE_DIR/man/ridgez.3" >documented
    equal "$(comm -13 declared documented)" ''
    equal "$(comm -23 declared documented | grep -Ev "$LEFT_TO_THE_HEADERS")" ''
}

run_tests the_manual_has_every_option the_manual_has_no_other_option \
    the_manual_has_every_public_name
