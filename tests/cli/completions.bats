#!/usr/bin/env bats
# The completions that `make` builds.
load common

BUILT=$(dirname "$HALFPIX")/completions

# The commands and the groups of options that the help's overview names, a line each.
help_topics() {
  halfpix help | sed -nE -e 's/^  ([a-z0-9-]+)  .*/\1/p' -e 's/^More.* help //p' \
    -e '/^Other commands: /{s///; s/, /|/gp}' | tr '|' '\n'
}

# What bash offers for the last of these words, on one line.
offers() {
  bash -c 'source "$0"; COMP_WORDS=(halfpix "$@") COMP_CWORD=$#
    _halfpix halfpix "${!#}"; echo "${COMPREPLY[*]}"' "$BUILT/halfpix" "$@"
}

# What the line becomes when Tab is pressed at its end, in a real zsh on a terminal.
zsh_completes() {
  zsh -fs "$BUILT" "$1" <<'EOF'
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -uD; bindkey -e"
zpty -w shell 'finish() { print -r -- "$BUFFER" >line; exit }; zle -N finish; bindkey "^X" finish'
zpty -w shell 'echo RE""ADY'
zpty -r shell text '*READY*'
zpty -wn shell "halfpix $2"$'\t\C-x'
zpty -r shell >/dev/null
cat line && rm line
EOF
}

@test "bash offers every verb, and the options of its help" {
  [[ $(offers help '') == "$(help_topics | xargs)" ]]
  for verb in $(offers ''); do
    offered=" $(offers "$verb" -) "
    for option in --help $(halfpix help "$verb" | sed -nE 's/^  (-., )?(--[a-z0-9-]+).*/\2/p'); do
      [[ $offered == *" $option "* ]]
    done
  done
  [[ $(offers conv) == 'convert-fp16 convert-fp32 convert-bf16' && $(offers --v) == --version ]]
}

@test "bash offers exactly the options and the choices of the tables" {
  "$BUILT/table" >rows
  for verb in $(offers ''); do
    [[ $(offers "$verb" -) == "$(grep "^$verb@" rows | cut -d @ -f 2 | paste -sd ' ')" ]]
  done
  while IFS=@ read -r verb option _ choices _; do
    [[ $(offers "$verb" "$option" '') == "$choices" ]]
  done < <(awk -F @ '$4 != "" && !seen[$2 $4]++' rows)
}

@test "bash follows a chain" {
  [[ $(offers resize --short 9 th) == 'then' ]]
  [[ $(offers resize --short 9 'then' c) == 'convert-fp16 convert-fp32 convert-bf16 crop combine' ]]
  [[ $(offers resize --short 9 'then' crop --a) == '--at --allow-truncated' && -z $(offers pad 'then' fil) ]]
  [[ $(offers pad -o 'then' --mu) == --multiple ]]
}

@test "bash offers an option's choices, the presets, and files where they fit" {
  touch 'a photo.jpg' ./--odd
  [[ $(offers resize --mode bi) == 'bilinear bicubic' ]]
  [[ $(offers warp-grid --mode = n) == nearest && $(offers warp-grid --mode = '') == n*bicubic ]]
  [[ $(offers pad -f j) == jpeg && $(offers pad --device c) == 'cpu cuda' ]]
  [[ $(offers preset '') == 'imagenet imagenet-v2 clip yolo' ]]
  [[ $(offers preset --device cuda : 0 y) == yolo ]]
  for before in 'preset clip' 'preset --from m' 'pad -o' 'warp-grid --grid' 'resize --mode = area' 'pad -q'; do
    read -ra words <<<"$before"
    [[ $(offers "${words[@]}" a) == 'a photo.jpg' ]]
  done
  [[ -z $(offers resize --size a) && $(offers pad -- --o) == --odd ]]
}

@test "zsh completes verbs, options, choices and files" {
  touch 'a photo.jpg'
  [[ $(zsh_completes 'wa') == 'halfpix warp-grid ' ]]
  [[ $(zsh_completes 'pad then resize --no-e') == 'halfpix pad then resize --no-enlarge ' ]]
  [[ $(zsh_completes 'resize --mode=la') == 'halfpix resize --mode=lanczos ' ]]
  [[ $(zsh_completes 'preset y') == 'halfpix preset yolo ' ]]
  [[ $(zsh_completes 'preset yolo a') == 'halfpix preset yolo a\ photo.jpg ' ]]
}
