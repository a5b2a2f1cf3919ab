#!/bin/sh
# Usage: manual.sh PROGRAM. Prints the man page, which is made from each command's --help.
set -eu

verbatim() {
    echo .nf
    sed 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/; s/'"'"'/\\(aq/g; s/`/\\(ga/g'
    echo .fi
}

cat <<TEXT
.TH CLOTHSIM-BATCH 1 "" "$("$1" --version)"
.SH NAME
clothsim-batch \- simulate and render cloth with no GPU and no display
TEXT
for command in run sweep compare check example schema; do
    echo ".SH $command" | tr '[:lower:]' '[:upper:]'
    "$1" $command --help | verbatim
done
cat <<'TEXT'
.SH EXIT STATUS
0 done; 1 compare found a difference, or some runs of a sweep failed; 2 bad usage, scene, asset or
checkpoint; 3 output could not be written; 4 the simulation failed; 128 + n interrupted by signal n.
.SH FILES
Beside the program's bin folder, share/doc/clothsim\-batch has the manual, and
share/clothsim\-batch has example scenes and their JSON Schema.
TEXT
