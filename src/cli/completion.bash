# Bash completion for clothsim-batch. The options come from its --help; anything else is a file.
_clothsim_batch() {
    local program=$1 word=$2 before=$3 commands='run sweep compare check example schema'
    local command=run words= listed=
    [[ " $commands " == *" ${COMP_WORDS[1]} "* ]] && command=${COMP_WORDS[1]}
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    case $before in
    --shader) words='wireframe normal diffuse phong texture bump displacement mirror fabric' ;;
    --simd) words='scalar sse2 avx2 avx512 neon' ;;
    --export) words='npy obj pc2' listed=${word%"${word##*,}"} ;;
    --passes) words='depth normal mask uv flow' listed=${word%"${word##*,}"} ;;
    example) words=$("$program" example 2>/dev/null | cut -d ' ' -f 1) ;;
    *) if [[ $word == -* ]]; then
        words=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
    elif ((COMP_CWORD == 1)); then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -W "$commands" -f -- "$word")
        return
    fi ;;
    esac
    mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$words" -- "${word#"$listed"}")
}
complete -o default -F _clothsim_batch clothsim-batch
