#!/usr/bin/env bash
# candidates.bash PROGRAM WORD... CURRENT: prints what CURRENT may become, one a line, or nothing for a file name.
# `dimscope --complete` runs it for bash and zsh. Commands and options come from --help, and names from the store.
exec 2>/dev/null
program=$1 current=${*: -1}
typed=("${@:2:$#-2}")

# The program, on the store and at the rank of the line that is being typed.
ask() {
    "$program" ${store:+-s "${store/#\~\//$HOME/}"} "$@" ${rank:+--rank "$rank"} --format csv
}

models() {
    ask list models --columns model | tail -n +2
}

dimensions() {
    ask list dims "${current%%:*}" --columns model,dim | tail -n +2 | tr , :
}

# The first word of each entry in these sections of the help.
section() {
    sed -n "/^\($1\):\$/,/^\$/s/^  \([a-z][a-z0-9_-]*\) .*/\1/p"
}

analyses() {
    "$program" analyze --help | section Analyses
}

# The analysis that an export or `analyze` names, if any.
named_analysis() {
    local name=${operands[0]-}
    [[ $name == plot ]] && name=${operands[1]-}
    [[ $command =~ ^(analyze|export (figure|table))$ ]] && analyses | grep -xF -- "$name"
}

# The tables or charts of its stored result. Every analysis has the table findings.
contents() {
    [[ $analysis ]] || return
    [[ $1 == table ]] && echo findings
    ask analyze "$analysis" --contents --columns kind,name | sed -n "s/^$1,//p"
}

# Sets store and rank, and puts the other words into `words`, with --a=b as two.
read_line() {
    local word
    local -a parts=()
    for word in "${typed[@]}"; do
        [[ $word == --*=* ]] && parts+=("${word%%=*}" "${word#*=}") || parts+=("$word")
    done
    set -- "${parts[@]}"
    while (($#)); do
        case $1 in
        -s | --store) store=${2-} && { shift 2 || exit 0; } ;;
        --rank) rank=${2-} && { shift 2 || exit 0; } ;;
        *) words+=("$1") && shift ;;
        esac
    done
}

# Prints "--name VALUE" and "-l VALUE" for each option in the help.
options() {
    sed -n -e 's/^      \(--[a-z0-9-]\+\)\( [^ ]\+\)\?.*/\1\2/p' \
        -e 's/^  \(-.\), \(--[a-z0-9-]\+\)\( [^ ]\+\)\?.*/\1\3\n\2\3/p'
}

value_of() {
    [[ $1 == -* ]] && awk -v option="$1" '$1 == option && $2 {print $2; found = 1; exit} END {exit !found}' <<<"$known"
}

option_values() {
    case $1 in
    MODEL) models ;;
    [a-z]*\|*) tr '|' '\n' <<<"$1" ;;
    COLUMNS)
        local before=${current%"${current##*[,-]}"} column
        [[ $command == list* ]] || return
        # shellcheck disable=SC2086 # a command may be two words
        for column in $(ask $command "${operands[@]}" | head -n 1 | tr , '\n' | grep -x '[[:alnum:]_.]\+'); do
            printf '%s\n' "$before$column"
        done
        ;;
    esac
}

# What the usage line has in the place of the next operand.
next_operand() {
    local usage=${help%%$'\n'*}
    local -a places
    usage=${usage#"Usage: dimscope $command"}
    read -ra places <<<"${usage%'[OPTION...]'}"
    if ((${#operands[@]} < ${#places[@]})); then
        printf %s "${places[${#operands[@]}]}"
    elif [[ $usage == *...*'[OPTION...]' ]]; then
        printf %s "${places[-1]}"
    fi
}

# The same for the figure or table that an export names, from its entry in the help.
next_export_operand() {
    local -a rest=("${operands[@]}") entry
    local from=Tables
    if [[ $command == 'export figure' ]]; then
        [[ ${rest[0]} == plot && ${#rest[@]} -gt 1 ]] && rest=("${rest[@]:1}") || from=Figures
    fi
    read -ra entry < <(sed -n "/^$from:\$/,/^\$/p" <<<"$help" | cut -c-26 | awk -v name="${rest[0]}" '$1 == name')
    printf %s "${entry[${#rest[@]}]-}"
}

operand_values() {
    local place
    if [[ $command =~ ^export\ (figure|table)$ && ${#operands[@]} -gt 0 ]]; then
        place=$(next_export_operand)
    else
        place=$(next_operand)
    fi
    [[ $place == \[*] ]] && place=${place:1:-1}

    case $command/${#operands[@]}/$place in
    analyze/0/*) analyses ;;
    'export figure/0/'*) section Figures <<<"$help" && analyses ;;
    'export table/0/'* | 'export figure/1/TABLE') section Tables <<<"$help" && analyses ;;
    *MODEL*:K*)
        if [[ $current == *:* ]]; then
            dimensions
        elif [[ $place == MODEL:K ]]; then
            models | sed 's/$/:/'
        else
            models
        fi
        ;;
    *MODEL* | remove/*) models ;;
    *) option_values "$place" ;;
    esac
}

# `analyze --help` has the options of all analyses, and the help of an export has none.
take_analysis_options() {
    local own
    own=$("$program" analyze "$analysis" --help)
    if [[ $command == analyze ]]; then
        known=$(options <<<"$own")
    else
        known=$(sed -n '/^Its options:$/,$p' <<<"$own" | options && echo "$known")
    fi
}

candidates() {
    local commands takes i
    commands=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\( [a-z]\+\)\?\)  .*/\1/p')
    if [[ $current != -* ]]; then
        ((${#words[@]} == 0)) && cut -d' ' -f1 <<<"$commands"
        ((${#words[@]} == 1)) && awk -v group="${words[0]}" '$1 == group && $2 {print $2}' <<<"$commands"
    fi
    for i in 2 1 0; do
        command=${words[*]:0:i}
        ((i <= ${#words[@]})) && grep -qxF -- "$command" <<<"$commands" && break
    done
    [[ -z $command ]] && grep -qF -- "${words[0]-?} " <<<"$commands" && return
    command=${command:-explore}

    # shellcheck disable=SC2086 # a command may be two words
    help=$("$program" $command --help)
    known=$(options <<<"$help")
    for (( ; i < ${#words[@]}; i++)); do
        if takes=$(value_of "${words[i]}"); then
            if ((++i == ${#words[@]})); then
                case ${words[-1]} in
                --table | --chart) contents "${words[-1]#--}" ;;
                *) option_values "$takes" ;;
                esac
                return
            fi
        elif [[ ${words[i]} != -* ]]; then
            operands+=("${words[i]}")
            [[ -z $analysis ]] && analysis=$(named_analysis) && take_analysis_options
        fi
    done
    if [[ $current == -* ]]; then
        cut -d' ' -f1 <<<"$known" | grep '^--'
    else
        operand_values
    fi
}

lead='' store='' rank='' analysis='' words=() operands=()
if [[ $current == --*=* ]]; then
    lead=${current%%=*}=
    typed+=("${lead%=}")
    current=${current#*=}
fi
read_line
candidates | sort -uV | while IFS= read -r candidate; do
    [[ $candidate != "$current"* ]] || printf '%s\n' "$lead$candidate"
done
