#!/bin/sh
# Holds src/ to the layers of docs/architecture.md.
status=0

complain() { # about the matching lines on stdin
    sed "s|\$| <- $1|" | grep . && return 1
    return 0
}

may_include() {
    grep -n '#include "[a-z]*/' src/"$1"/* | grep -vE "\"($1|$2)/" | complain "$1 may not include this" || status=1
}

only_in() {
    grep -rnE "$2" src | grep -v "^src/$1/" | complain "only $1 may do this" || status=1
}

may_include base base
may_include mesh base
may_include image base
may_include scene 'base|render'
may_include sim 'base|mesh'
may_include render 'base|mesh|image'
may_include world 'base|mesh|image|scene|sim|render'
may_include batch 'base|mesh|image|scene|sim|render|world'
may_include compare 'base|image|scene|batch'

only_in image '#include <stb_'
only_in scene '#include <cJSON'
only_in cli '\b(stdout|stderr)\b|\b(printf|puts|perror|exit|abort|assert)\('

# The C library's versions round differently from one CPU to the next; base/maths.h has ours.
grep -rnE '\b(a?sin|a?cos|a?tan2?|pow|exp2?|log(2|10)?|hypot|cbrt)f?\(' src | complain "use base/maths.h" || status=1
exit $status
