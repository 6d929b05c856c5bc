#!/bin/sh
# make-page.sh PROGRAM TEMPLATE: prints the template, with each command's --help where it says @COMMANDS@.
set -eu
program=$1

# shellcheck disable=SC2016 # the backticks are those of the help
help_as_roff() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/`\([^`]*\)`/\\fB\1\\fR/g' -e 's/`//g' | awk '
        function fill() { if (verbatim) print ".EE"; verbatim = 0 }
        NR == 1 { sub(/^Usage: dimscope /, ""); sub(/ \[OPTION...\]$/, ""); print ".SS \"" $0 "\""; next }
        /^Options:$/ { options = 1; next }
        /^$/ { fill(); options = 0; paragraph = NR > 2; next }
        options && /^  (\\-., |    )\\-\\-/ {
            sub(/^ +/, "")
            if (common = $0 ~ /\\-\\-(store|help)( |$)/) next
            split($0, part, /  +/)
            print ".TP\n.B " part[1]
            if (part[2] != "") print "\\&" part[2]
            next
        }
        options { sub(/^ +/, ""); if (!common) print "\\&" $0; next }
        paragraph { print ".PP"; paragraph = 0 }
        /^ / && !verbatim { print ".EX"; verbatim = 1 }
        !/^ / { fill() }
        { print "\\&" $0 }
        END { fill() }'
}

sed '/^@COMMANDS@$/,$d' "$2"
"$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\( [a-z]\+\)\?\)  .*/\1/p' | while read -r command; do
    # shellcheck disable=SC2086 # a command may be two words
    "$program" $command --help | help_as_roff
done
sed '1,/^@COMMANDS@$/d' "$2"
