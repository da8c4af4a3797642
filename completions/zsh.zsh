# The end of the completions for zsh, whose whole file is the body of the function _halfpix.
local -a typed=("${(@Q)words[1,CURRENT-1]}") suggestions
local text files=0 matches=$compstate[nmatches]
compset -P '--[^=]#=' && typed+=("${IPREFIX%=}")
text=$(_halfpix_suggest "${typed[@]}" "$PREFIX") && files=1
suggestions=(${(f)text})
_describe halfpix suggestions
((files)) && _files
((compstate[nmatches] > matches))
