# shellcheck shell=bash
# Bash completion for ridgez and ridgez-lab. Commands, options and choices all come from --help.

# _ridgez_argument HELP OPTION: prints the name of the option's value, such as DIR or auto|none.
_ridgez_argument() {
    local line pattern='^  (-.|  ).? (--[a-z-]+)( |\[=)([^] ]+)'
    while IFS= read -r line; do
        [[ $line =~ $pattern && ($2 == "${BASH_REMATCH[1]}" || $2 == "${BASH_REMATCH[2]}") ]] &&
            echo "${BASH_REMATCH[4]}"
    done <<<"$1"
}

# An empty reply leaves the word to the shell, which completes file names.
_ridgez() {
    local program=${1/#\~\//$HOME/} word=$2 option=$3 help words
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $option == help && $COMP_CWORD == 2 ]]; then
        words="help --help --version $("$program" --help 2>/dev/null | sed -n 's/^  \([a-z]*\)  .*/\1/p')"
    elif [[ " ${COMP_WORDS[*]:2:COMP_CWORD-2} " != *' -- '* ]]; then
        help=$("$program" help "${COMP_WORDS[1]}" 2>/dev/null)
        # Bash splits --level=best into three words.
        [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
        words=$(_ridgez_argument "$help" "$option")
        if [[ $word == -* ]]; then
            words=$(sed -n 's/^  ....\(--[a-z-]*\).*/\1/p' <<<"$help")
        elif [[ $words == DIR ]]; then
            compopt +o default -o dirnames 2>/dev/null
            return 0
        else
            words=$(tr '|' '\n' <<<"$words" | grep '^[a-z][a-z-]*$')
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _ridgez ridgez ridgez-lab
