#!/usr/bin/env bats
# halfpix-slurm-array, against mock_slurm.py. scripts/test-slurm runs it against the real Slurm.
load common

# Puts it on the PATH, with mock_slurm.py in place of each of Slurm's programs.
mock_slurm() {
  local bin=$BATS_TEST_TMPDIR/bin name
  unset "${!SLURM_@}" "${!SBATCH_@}"
  ln -sf "$ROOT/slurm/halfpix-slurm-array" "$bin/halfpix-slurm-array"
  for name in sbatch scancel scontrol squeue; do
    ln -sf "$ROOT/tests/cli/mock_slurm.py" "$bin/$name"
  done
}

# Makes inputs for each of three shards, and the outputs and the manifest of a single run.
prepare() {
  mock_slurm
  mkdir in
  for seed in {1..12}; do
    halfpix fill --shape 3,8,8 --uniform 0,1 --seed "$seed" -o "in/$seed.png"
  done
  command=(halfpix resize --scale 0.5 in -o out/)
  "${command[@]}" --manifest single.jsonl
  mv out single
}

# array OPTION...: runs $command in three shards. A test may start with SIGINT ignored.
array() {
  env --default-signal=INT halfpix-slurm-array --shards 3 --manifest m.jsonl "$@" -- "${command[@]}"
}

# The manifest, but for what it calls skipped, is that of the single run.
has_every_line() {
  sed 's/"skipped"/"ok"/' m.jsonl | cmp - single.jsonl
}

is_complete() {
  diff -r single out
  has_every_line
}

@test "tasks cancelled in the queue are a failure, even after a run that succeeded" {
  prepare
  CANCEL='1 2' fails 1 '2 of 3 shards failed or did not finish: 1, 2' array
  array
  is_complete
  CANCEL=1 fails 1 '1 of 3 shards failed or did not finish: 1' array
  is_complete
}

@test "a refused job keeps the manifest, and may be changed" {
  prepare
  cp single.jsonl m.jsonl
  REFUSE=1 fails 1 'submission failed' array --shards 9
  cmp single.jsonl m.jsonl
  array
  REFUSE=1 fails 1 'submission failed' array
  is_complete
}

@test "more shards than MaxArraySize go in several arrays, and none follows a cancelled one" {
  prepare
  MAX_ARRAY=2 CANCEL=1 fails 1 '4 of 5 shards failed or did not finish: 1, 2, 3, 4' array --shards 5
  [[ $(grep -c ^sbatch slurm.log) == 1 ]]
  rm slurm.log
  MAX_ARRAY=2 array --shards 5
  [[ $(grep -oP -- '--array=\K\S+' slurm.log | xargs) == '0-1 0-1 0-0' ]]
  is_complete
}

@test "a throttle is kept, however it is given" {
  prepare
  array --sbatch=--array=0-9%4
  array --sbatch=-a --sbatch=%5 --sbatch=--account=lab
  SBATCH_ARRAY_INX=1-2%6 array
  [[ $(grep -oP -- '--array=\K\S+' slurm.log | xargs) == '0-2%4 0-2%5 0-2%6' ]]
  grep -q -- ' --account=lab ' slurm.log
}

@test "Ctrl-C cancels the job, even before its number is known, and loses no line" {
  prepare
  cp single.jsonl m.jsonl
  for moment in submitting waiting; do
    INTERRUPT=$moment run -130 array
    [[ $(tail -n 1 slurm.log) == 'scancel 77' && $output != *Traceback* ]]
    has_every_line
  done
  array
  is_complete
}

@test "no second job starts while the first is in the queue" {
  prepare
  QUEUE="76 RUNNING $(pwd -P)/m.jsonl.shards/task.sh" fails 2 'scancel 76' array
  [[ ! -e out ]]
  QUEUE="76 RUNNING $(pwd -P)/other.jsonl.shards/task.sh" array
  is_complete
  rm slurm.log
  QUEUE="76 COMPLETING $(pwd -P)/m.jsonl.shards/task.sh" array
  [[ $(grep -c ^squeue slurm.log) == 2 ]]
}

@test "the manifests are merged even if no output is left to make" {
  prepare
  command+=(--skip-existing)
  array
  rm m.jsonl
  array
  is_complete
}

@test "a file that is not a manifest is kept, and so is a manifest when the folder is mistyped" {
  prepare
  echo '{"images": []}' >coco.json
  fails 2 'coco.json: .*not a manifest' array --manifest coco.json
  [[ $(<coco.json) == '{"images": []}' ]]
  cp single.jsonl m.jsonl
  command=(halfpix resize --scale 0.5 inn -o out/)
  fails 1 'no job is submitted' array
  cmp single.jsonl m.jsonl
}

@test "no input is replaced twice" {
  prepare
  command=(halfpix resize --scale 0.5 in -o in/ --force)
  CANCEL=2 fails 1 'did not finish: 2' array
  fails 2 'keep the folder' array --shards 2
  mv m.jsonl.shards aside
  fails 2 'processed a second time' array
  mv aside m.jsonl.shards
  array
  diff -r single in
}

@test "no job is submitted whose tasks would all write one archive" {
  prepare
  command=(halfpix flip in -o all.tar)
  fails 2 'all.tar: each task would replace' array
  [[ ! -e all.tar ]]
}

@test "a job that writes beside its inputs can be run again, and counts those that are too small" {
  prepare
  halfpix fill --shape 3,4,4 --value 1 -o in/small.png
  command=(halfpix convert-fp16 in -o in/ --min-size 8x8)
  fails 0 '12 done, 0 skipped, 0 failed, 1 too small$' array
  fails 0 '0 done, 12 skipped, 0 failed, 1 too small$' array
}
