#!/usr/bin/env bats
# Runs every example of the manual, the help and the README.
#
# What counts as an example:
# - In man/*: a `.Bd -literal` display or a `.Dl` line in which some line starts with "halfpix ".
#   The whole display is a bash script that must succeed (-e, -o pipefail), so it holds no prompt
#   and no output. Write a backslash as \e and an apostrophe as \(aq. A display that cannot run
#   here, for want of a GPU say, follows a line `.\" not run: REASON`.
# - In the help: the lines after "Example:".
# - In README.md: the lines of ```sh blocks that start with "halfpix ", with their continuations.
#
# A page's examples run in their order in a fresh folder, so one may use what an earlier one
# wrote. The inputs there are those of example_inputs.py: add any that a new example names.
load common

setup_file() {
  py "$(<"$BATS_TEST_DIRNAME/example_inputs.py")" "$BATS_FILE_TMPDIR/inputs"
}

# run_examples KIND FILE
run_examples() {
  local folder script
  script=$(py "$(<"$BATS_TEST_DIRNAME/example_scripts.py")" "$1" "$2")
  folder=$(mktemp -d -p .)
  cp -R "$BATS_FILE_TMPDIR/inputs/." "$folder"
  echo "== $2"
  [[ $script == *halfpix* || $2 == *.[57] ]] # a page about no command may have none
  (cd "$folder" && bash -eux -o pipefail -c "$script" </dev/null >/dev/null)
}

@test "the examples of the help run" {
  for topic in "" $(help_topics); do
    halfpix help ${topic:+"$topic"} >"help-$topic"
    run_examples help "help-$topic"
  done
}

@test "the examples of the man pages run" {
  for page in "$ROOT"/man/*.[1-9]; do
    run_examples man "$page"
  done
}

@test "the examples of the README run" {
  [[ -e $ROOT/README.md ]] || skip "there is no README"
  run_examples markdown "$ROOT/README.md"
}
