#!/bin/sh
# make-keys-page.sh ACTIONS TEMPLATE: prints the template, with the explorer's actions where it says @ACTIONS@.
set -eu

sed '/^@ACTIONS@$/,$d' "$2"
sed 's/-/\\-/g' "$1" | awk -F'"' '
    /^GROUP/ { print ".SS " $2 }
    /^ACTION/ { print ".TP\n\\fB" $4 "\\fR   :" $2 (NF == 9 ? " \\fI" $6 "\\fR" : "") "\n" $(NF - 1) }'
sed '1,/^@ACTIONS@$/d' "$2"
