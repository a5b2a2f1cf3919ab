# Bash completion for clothsim-batch. Commands, options and their choices all come from the
# program's --help. Anything else is a file.
_clothsim_batch() {
    local program=$1 word=$2 before=$3 command=run words= listed= commands
    commands=$("$program" --help 2>/dev/null |
        sed -n '/^$/q; s/^[A-Za-z: ]*clothsim-batch \[\?\([a-z]*\).*/\1/p' | tr '\n' ' ')
    [[ " $commands" == *" ${COMP_WORDS[1]} "* ]] && command=${COMP_WORDS[1]}
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    local help=$("$program" "$command" --help 2>/dev/null)
    # The help of the option before the cursor, on one line.
    local about=$(awk -v option="$before" '!/^   / { found = $1 == option && /^  -/ } found' \
        <<<"$help" | tr '\n' ' ')

    if [[ $about =~ \ (one|any)\ of:\ (.*) ]]; then
        words=${BASH_REMATCH[2]//,/ }
        [[ ${BASH_REMATCH[1]} == any ]] && listed=${word%"${word##*,}"}
    elif [[ $before == example ]]; then
        words=$("$program" example 2>/dev/null | cut -d ' ' -f 1)
    elif [[ $word == -* ]]; then
        words=$(sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p' <<<"$help")
    elif ((COMP_CWORD == 1)); then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -W "$commands" -f -- "$word")
        return
    fi
    mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$words" -- "${word#"$listed"}")
}
complete -o default -F _clothsim_batch clothsim-batch
