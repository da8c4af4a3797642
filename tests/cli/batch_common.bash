# Helpers of the tests of batches, loaded after common.

# Names that break careless programs.
ODD_NAMES=('a space.png' "it's.png" 'say "hi".png' $'new\nline.png' '-dash.png' 'žluť 猫.png'
  'back\slash.png' '100%s.png')
export ODD_NAMES

# pictures PATH...: small RGB pictures, each different, in the format of their extension.
pictures() {
  local path
  for path; do
    mkdir -p "$(dirname "./$path")"
    halfpix fill --shape 3,12,16 --uniform 0,1 --seed "$(cksum <<<"$path" | cut -d ' ' -f 1)" -o "./$path"
  done
}

# All files under a folder, hidden ones too, sorted, on one line.
listing() {
  (cd "$1" && find . -type f -printf '%P\n' | LC_ALL=C sort | paste -sd ' ')
}

# column KEY MANIFEST: that key of each line, on one line.
column() {
  jq -r ".$1" "$2" | paste -sd ' '
}

# await COMMAND...: until it succeeds, for up to two minutes.
await() {
  for _ in {1..2400}; do
    "$@" && return
    sleep 0.05
  done
  echo "never happened: $*" >&2
  return 1
}

# on_terminal COLUMNS COMMAND: runs a shell command on a terminal, and prints all that it is sent.
on_terminal() {
  TERM=${TERMINAL:-xterm} script -qec "stty cols $1; $2" /dev/null </dev/null
}

# The hash that a manifest gives for a file.
hash_of() {
  xxhsum -H2 <"$1" | cut -c -32
}

# same_lines MANIFEST WANTED: they differ only in which inputs were skipped.
same_lines() {
  diff <(sed 's/"status":"skipped"/"status":"ok"/' "$1") "$2"
}
