#!/usr/bin/env bats
# Signals and the progress bar. A pipe that stops half way holds a run at a known point.
load common
load batch_common

# Lists a.png, b.png, slow.jpg and z.png, of which slow.jpg is a pipe, and runs them all once.
prepare() {
  pictures in/{a,b,z}.png
  halfpix fill --shape 3,1100,1100 --uniform 0,1 -o slow.jpg
  cp slow.jpg in/
  printf 'in/%s\n' a.png b.png slow.jpg z.png >list
  batch=(halfpix pad --pad 1 --files-from list -j 1)
  "${batch[@]}" -o whole/ --manifest whole/m.jsonl
  rm in/slow.jpg
  mkfifo in/slow.jpg
}

teardown() {
  jobs -pr | xargs -r kill
}

is_writing() {
  compgen -G 'out/in/.halfpix-*' >/dev/null
}

# stop_midway SIGNAL OPTION...
stop_midway() {
  rm -f out/in/.halfpix-*
  env --default-signal=INT "${batch[@]}" -o out/ --manifest out/m.jsonl "${@:2}" 3>&- &
  exec {pipe}>in/slow.jpg
  head -c 500000 slow.jpg >&"$pipe"
  await is_writing
  fails 1 'another run' halfpix pad --pad 1 in/a.png -o other/ --manifest out/m.jsonl
  kill -s "$1" $!
  local stopped=0
  wait $! || stopped=$?
  exec {pipe}>&-
  ((stopped == 128 + $(kill -l "$1")))
}

@test "Ctrl-C stops at once, and leaves whole files and their lines" {
  prepare
  stop_midway INT
  [[ $(listing out) == "in/a.png in/b.png m.jsonl" && $(column name out/m.jsonl) == "in/a.png in/b.png" ]]
  stop_midway TERM --skip-existing
  [[ $(listing out) == "in/a.png in/b.png m.jsonl" ]]
}

@test "after kill -9, twice, a rerun ends with exactly the files of an unbroken run" {
  prepare
  stop_midway KILL
  rm out/in/a.png
  stop_midway KILL --skip-existing
  [[ $(listing out) == .halfpix-*" in/.halfpix-"* ]]
  rm in/slow.jpg
  cp slow.jpg in/
  "${batch[@]}" -o out/ --manifest out/m.jsonl --skip-existing
  diff -r -x m.jsonl whole out
  [[ $(column status out/m.jsonl) == "skipped skipped ok ok" ]]
  [[ $(column digest out/m.jsonl) == "$(column digest whole/m.jsonl)" ]]
}

@test "a rerun removes what a kill left beside an output that it skips" {
  prepare
  cp -r whole out
  stop_midway KILL
  "${batch[@]}" -o out/ --skip-existing
  diff -r whole/in out/in
}

# Feeds the pipe with a pause, so that there is time to draw.
feed_slowly() {
  { head -c 500000 slow.jpg && sleep 0.5 && tail -c +500001 slow.jpg; } >in/slow.jpg 3>&- &
}

@test "one long file gets a bar and no closing line; -q and a dumb terminal get no bar" {
  prepare
  feed_slowly
  run -0 on_terminal 80 'halfpix pad --pad 1 in/slow.jpg -o o.png'
  [[ $output =~ \]\ [0-9]+%\ .*Mpx/s.*left ]]
  run -0 on_terminal 80 'halfpix pad --pad 1 in/a.png in/b.png -o out/ -q'
  [[ $output == "" ]]
  TERMINAL=dumb run -0 on_terminal 80 'halfpix pad --pad 1 in/a.png in/b.png -o out/'
  [[ $output == "halfpix: 2 done"* ]]
  run -0 on_terminal 80 'halfpix pad --pad 1 in/a.png -o out/'
  [[ $output != *done* ]]
}
