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
.SH SYNOPSIS
.B clothsim-batch
.RI [ COMMAND ] " SCENE " [ OPTIONS ]
.SH DESCRIPTION
Loads a JSON scene, simulates its cloth, and writes PNG frames, geometry and ground truth.
The results are the same for any thread count, compiler and CPU.
TEXT
for command in run sweep compare check example schema; do
    echo ".SH $command" | tr '[:lower:]' '[:upper:]'
    "$1" $command --help | verbatim
done
cat <<'TEXT'
.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
compare found a difference, or some runs of a sweep failed.
.TP
.B 2
Bad usage, scene, asset or checkpoint; or the run would replace work unasked.
.TP
.B 3
Output could not be written.
.TP
.B 4
The simulation failed.
.TP
.B 128+n
Interrupted by signal n.
.SH FILES
Beside the program's bin folder, share/doc/clothsim\-batch has the manual, and
share/clothsim\-batch has example scenes and their JSON Schema.
TEXT
