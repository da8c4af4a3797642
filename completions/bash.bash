# The end of the completions for bash.
_halfpix() {
  local typed=$2 suggestions word files=()
  if suggestions=$(_halfpix_suggest "$1" "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$typed"); then
    compopt -o filenames 2>/dev/null # readline then quotes the names and marks the directories
    mapfile -t files < <(compgen -f -- "$typed")
  fi
  COMPREPLY=("${files[@]}")
  while IFS=: read -r word _; do
    [[ -z $word || $word != "$typed"* ]] || COMPREPLY+=("$word")
  done <<<"$suggestions"
}
complete -F _halfpix halfpix
