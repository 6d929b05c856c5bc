# shellcheck shell=bash
# Bash completion for dimscope. Commands and options come from its help, and model names from the store.

# Prints the candidates for the word after the given ones, which start with the program.
_dimscope_candidates() {
    local program=$1 current=$2 previous=${*: -1} command='' word skip=''
    local -a store=() words=()
    shift 2
    for word in "$@"; do
        if [[ $skip ]]; then
            store=(-s "$word") skip=''
        elif [[ $word == -s || $word == --store ]]; then
            skip=1
        else
            words+=("$word")
        fi
    done
    [[ $skip ]] && return

    local commands
    commands=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\( [a-z]\+\)\?\)  .*/\1/p')
    if grep -qxF -- "${words[*]:0:2}" <<<"$commands"; then
        command=${words[*]:0:2}
    elif grep -qxF -- "${words[0]-}" <<<"$commands"; then
        command=${words[0]}
    fi
    if [[ $current != -* ]]; then
        ((${#words[@]} == 0)) && cut -d' ' -f1 <<<"$commands"
        ((${#words[@]} == 1)) && awk -v group="${words[0]}" '$1 == group && $2 {print $2}' <<<"$commands"
    fi
    [[ -z $command && ${#words[@]} -eq 1 ]] && return

    local help
    # shellcheck disable=SC2086 # a command may be two words
    help=$("$program" ${command:-explore} --help 2>/dev/null)
    local options='s/^  \(-., \|    \)\(--[a-z0-9-]\+\)\( \([^ ]\+\)\)\?.*/\2 \4/p' takes
    takes=$(sed -n "$options" <<<"$help" | awk -v option="$previous" '$1 == option {print $2}')
    if [[ $takes ]]; then
        [[ $takes == [a-z]*\|* ]] && tr '|' '\n' <<<"$takes"
    elif [[ $current == -* ]]; then
        sed -n "$options" <<<"$help" | cut -d' ' -f1
    elif [[ $command == analyze ]]; then
        "$program" "${store[@]}" analyze --format csv 2>/dev/null | tail -n +2 | cut -d, -f1
    elif [[ ${help%%$'\n'*} == *MODEL* ]]; then
        "$program" "${store[@]}" list models --columns model --format csv 2>/dev/null | tail -n +2
    fi
}

_dimscope() {
    local current=${COMP_WORDS[COMP_CWORD]} candidate
    COMPREPLY=()
    while IFS= read -r candidate; do
        [[ $candidate == "$current"* ]] && COMPREPLY+=("$candidate")
    done < <(_dimscope_candidates "${COMP_WORDS[0]}" "$current" "${COMP_WORDS[@]:1:COMP_CWORD-1}" | sort -u)
}

complete -o default -F _dimscope dimscope
