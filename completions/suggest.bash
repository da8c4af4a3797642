# The part of the completions that bash and zsh share, in the language that they share.
# _halfpix_table, which the build puts before it, prints the rows that table.c describes.

# _halfpix_rows VERB [WORD]
_halfpix_rows() {
  _halfpix_table | awk -F @ -v verb="$1" -v word="${2-}" '$1 == verb && (word == "" || $2 == word)'
}

# Rows become suggestions.
_halfpix_describe() {
  cut -d @ -f 2,5- | sed 's/@/:/'
}

# _halfpix_values VERB OPTION
_halfpix_values() {
  local row
  row=$(_halfpix_rows "$1" "$2")
  cut -d @ -f 4 <<<"$row" | tr ' ' '\n'
  [[ $2 != --device ]] || printf '%s\n' cpu cuda auto
  cut -d @ -f 3 <<<"$row" | grep -Eqw 'FILE|PATH|OUT'
}

# _halfpix_suggest PROGRAM WORD...: prints what the last word could become, as lines of WORD or
# WORD:HELP, and succeeds if it could also be a file.
_halfpix_suggest() {
  local program=$1 verb='' awaited='' named='' kinds='step|command'
  shift
  while (($# > 1)); do
    # bash makes three words of --name=value, and of cuda:0.
    if [[ -n $awaited ]]; then
      [[ $1 == '=' ]] || awaited=''
    elif [[ -z $verb ]]; then
      verb=$1 named=''
    elif [[ $1 == -- ]]; then
      return 0
    elif [[ $1 == 'then' ]]; then
      verb='' kinds=step
    elif [[ $1 == : ]]; then
      awaited=$1
    elif [[ $1 != -* ]]; then
      named=$1
    elif [[ -n $(_halfpix_rows "$verb" "$1" | cut -d @ -f 3) ]]; then
      awaited=$1
      [[ $1 != --from ]] || named=$1
    fi
    shift
  done

  if [[ -n $awaited ]]; then
    _halfpix_values "$verb" "$awaited"
    return
  elif [[ -z $verb ]]; then
    _halfpix_rows '' | grep -E "^@[^@]*@($kinds)@" | _halfpix_describe
    [[ $kinds == step || $1 != -* ]] || printf '%s\n' --help --version
  elif [[ $1 == -* ]]; then
    _halfpix_rows "$verb" | _halfpix_describe
  elif [[ $verb == preset && -z $named ]]; then
    "$program" preset --list 2>/dev/null | sed -n 's/^# //p'
  elif [[ $verb == help && -z $named ]]; then
    _halfpix_rows '' | _halfpix_describe
    "$program" help 2>/dev/null | sed -n 's/^More.* help //p' | tr '|' '\n'
  elif [[ $verb != help && $verb != devices && $verb != fill ]]; then
    [[ $(_halfpix_rows '' "$verb") != *@step@* ]] || echo 'then:add a step'
    return 0
  fi
  return 1
}
