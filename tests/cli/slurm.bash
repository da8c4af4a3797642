# For tests that run halfpix-slurm-array. Load it after common.

# Puts it on the PATH, with mock_slurm.py in place of each of Slurm's programs.
mock_slurm() {
  local bin=$BATS_TEST_TMPDIR/bin name
  unset "${!SLURM_@}" "${!SBATCH_@}"
  ln -sf "$ROOT/slurm/halfpix-slurm-array" "$bin/halfpix-slurm-array"
  for name in sbatch scancel scontrol squeue; do
    ln -sf "$ROOT/tests/cli/mock_slurm.py" "$bin/$name"
  done
}
