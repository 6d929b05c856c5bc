# shellcheck shell=bash
# Bash completion for dimscope.

_dimscope() {
    # Bash's own words are also split at : and =. xargs takes quotes off without running anything.
    local -a words
    local line=${COMP_LINE:0:COMP_POINT} current
    mapfile -t words < <(xargs printf '%s\n' <<<"$line." 2>/dev/null)
    ((${#words[@]} > 1)) || return 0
    current=${words[-1]%.}
    mapfile -t COMPREPLY < <("${words[0]/#\~\//$HOME/}" --complete "${words[@]:1:${#words[@]}-2}" "$current" 2>/dev/null)
    [[ ${COMPREPLY[0]-} == *: ]] && compopt -o nospace
    COMPREPLY=("${COMPREPLY[@]#"${current%"$2"}"}")
}

complete -o default -F _dimscope dimscope
