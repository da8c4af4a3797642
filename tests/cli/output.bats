#!/usr/bin/env bats
# An output appears whole or not at all, and nothing else is harmed or left behind.
load common
load imagefiles
load batch_common

# in.jpg, its first half as half.jpg, and an earlier out/a.png.
make_files() {
  with_files <<'PY'
data = cjpeg(noise(900, 700, 3))
Path("in.jpg").write_bytes(data)
Path("half.jpg").write_bytes(data[: len(data) // 2])
PY
  mkdir out
  echo earlier >out/a.png
}

unharmed() {
  [[ $(ls -A out) == a.png && $(<out/a.png) == earlier ]]
}

is_png() {
  py 'import sys, PIL.Image; PIL.Image.open(sys.argv[1], formats=["PNG"]).load()' "$1"
}

# Sends a signal to a run that has written part of its output and is waiting for more input.
interrupt() {
  py 'import glob, os, signal, subprocess, sys, time
number = signal.Signals["SIG" + sys.argv[1]]
for ignored in (signal.SIGINT, signal.SIGHUP):  # as they are in a background job
    signal.signal(ignored, signal.SIG_DFL)
run = subprocess.Popen("halfpix pad --pad 1 - -o out/a.png".split(), stdin=subprocess.PIPE)
run.stdin.write(open("half.jpg", "rb").read())
run.stdin.flush()
while not any(os.path.getsize(path) for path in glob.glob("out/.*")):
    assert run.poll() is None
    time.sleep(0.01)
run.send_signal(number)
assert run.wait() == -number' "$1"
}

@test "a truncated input leaves no new file and does not harm an earlier one" {
  make_files
  for name in a.png b.jpg c.npy; do
    fails 1 '^halfpix: half.jpg: .*truncated' halfpix pad --pad 1 half.jpg -o "out/$name"
  done
  unharmed
}

@test "nor does a warning under --strict that comes only at the end" {
  make_files
  fails 1 'invalid position.*--strict' halfpix warp-grid --affine 1e9,0,0,0,1,0 --strict in.jpg -o out/a.png
  unharmed
}

@test "nor does a disk that fills up" {
  make_files
  limited() (ulimit -f 64 && halfpix "$@")
  for name in a.png b.jpg c.npy; do
    fails 1 "^halfpix: out/$name: cannot write it" limited pad --pad 1 in.jpg -o "out/$name"
  done
  unharmed
  fails 1 'No space left.*free some space' halfpix pad --pad 1 in.jpg -f png -o /dev/full
  [[ -c /dev/full ]]
}

@test "nor do Ctrl-C, SIGTERM and SIGHUP, of which it dies" {
  make_files
  for signal in INT TERM HUP; do
    interrupt "$signal"
    unharmed
  done
}

@test "what SIGKILL leaves is hidden, and the next run removes it" {
  make_files
  interrupt KILL
  [[ $(ls out) == a.png && $(<out/a.png) == earlier ]]
  halfpix pad --pad 1 in.jpg -o out/a.png
  [[ $(ls -A out) == a.png ]]
  is_png out/a.png
}

@test "a closed pipe is a failure with one message" {
  make_files
  cut_short() (set -o pipefail && halfpix "$@" | head -c 10)
  for format in png npy; do
    fails 1 '^halfpix: standard output: cannot write it: Broken pipe; the reader stopped early$' \
      cut_short pad --pad 1 in.jpg -f "$format" -o -
  done
}

@test "writers of one output take turns" {
  make_files
  local writers=()
  for amount in 1 2 3 4; do
    halfpix pad --pad "$amount" in.jpg -o out/a.png &
    writers+=($!)
  done
  for writer in "${writers[@]}"; do wait "$writer"; done
  [[ $(ls -A out) == a.png ]]
  is_png out/a.png
}

@test "another run's temporary file is named when it holds a write up, or stops it" {
  make_files
  temporary=out/.halfpix-$(printf a.png | xxhsum -H3 | grep -oE '[0-9a-f]{16}').tmp
  mkdir "$temporary"
  fails 1 "out/a.png: another run's temporary file, $temporary, " halfpix pad --pad 1 in.jpg -o out/a.png
  rmdir "$temporary"
  exec {held}>"$temporary"
  flock "$held"
  halfpix pad --pad 1 in.jpg -o out/a.png 2>said {held}>&- 3>&- &
  await grep -q "^halfpix: $temporary: another run .*waiting" said
  [[ $(<out/a.png) == earlier ]]
  exec {held}>&-
  wait $!
  is_png out/a.png
}

@test "a replaced file keeps its ACL and attributes, and gains none from its directory" {
  make_files
  echo earlier >out/plain.png
  chmod 640 out/*.png
  run py 'import errno, os, struct, sys
def acl(user):
    """In the form that the kernel takes: the owner and that user may read and write."""
    entries = [(1, 6, -1), (2, 6, user), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
try:
    os.setxattr("out/a.png", "system.posix_acl_access", acl(1234))
    os.setxattr("out/a.png", "user.origin", b"camera")
    os.setxattr("out", "system.posix_acl_default", acl(4321))
except OSError as error:
    sys.exit(77 if error.errno == errno.ENOTSUP else error)'
  ((status != 77)) || skip 'this file system lacks ACLs or extended attributes'
  ((status == 0))
  describe() {
    py 'import os, sys
for path in sys.argv[1:]:
    print(os.stat(path).st_mode, sorted((key, os.getxattr(path, key)) for key in os.listxattr(path)))' "$@"
  }
  describe out/{a,plain}.png >before
  for name in a plain new; do halfpix pad --pad 1 in.jpg -o out/$name.png; done
  describe out/{a,plain}.png | diff - before
  is_png out/a.png
  [[ $(describe out/new.png) == *posix_acl_access* ]]
}

@test "a symbolic link is written through, even a dangling one, and stays a link" {
  make_files
  mkdir links
  ln -s ../out/a.png links/first.png
  ln -s links/first.png second.png
  ln -s out/new.png dangling.png
  ln -s loop.png loop.png
  fails 1 truncated halfpix pad --pad 1 half.jpg -o second.png
  unharmed
  halfpix pad --pad 1 in.jpg -o second.png
  halfpix pad --pad 1 in.jpg -o dangling.png
  [[ -L second.png && -L links/first.png && -L dangling.png ]]
  is_png out/a.png
  cmp out/a.png out/new.png
  fails 1 'loop.png: .*symbolic links' halfpix pad --pad 1 in.jpg -o loop.png
}

@test "a new file follows the umask, and a replaced one keeps its mode and owner" {
  make_files
  umask 027
  chmod 604 out/a.png
  ((EUID)) || chown 1234:5678 out/a.png
  before=$(stat -c '%a %u %g' out/a.png)
  halfpix pad --pad 1 in.jpg -o out/a.png
  halfpix pad --pad 1 in.jpg -o out/b.png
  [[ $(stat -c '%a %u %g' out/a.png) == "$before" && $(stat -c %a out/b.png) == 640 ]]
}

@test "a file or directory that may not be written is left alone" {
  make_files
  # Without this capability, root is bound by modes like anyone.
  bound() { if ((EUID)); then "$@"; else setpriv --bounding-set -dac_override "$@"; fi; }
  bound true || skip 'root cannot give up its rights here'
  chmod a-w out/a.png
  fails 1 'out/a.png: .*Permission denied' bound halfpix pad --pad 1 in.jpg -o out/a.png
  chmod a-w out
  fails 1 'out/b.png: .*Permission denied' bound halfpix pad --pad 1 in.jpg -o out/b.png
  chmod u+w out/a.png
  fails 1 'out/a.png: .*directory is not writable' bound halfpix pad --pad 1 in.jpg -o out/a.png
  chmod u+w out
  unharmed
}

@test "an output replaces its own input, under any name, only with --force" {
  make_files
  halfpix pad --pad 1 in.jpg -o wanted.jpg
  cp in.jpg copy.jpg
  ln -s in.jpg soft.jpg
  ln in.jpg hard.jpg
  for name in in.jpg out/../in.jpg soft.jpg hard.jpg; do
    fails 1 'own input.*--force' halfpix pad --pad 1 in.jpg -o "$name"
  done
  # shellcheck disable=SC2094
  fails 1 'own input' halfpix pad --pad 1 - -o in.jpg <in.jpg
  cmp in.jpg copy.jpg
  halfpix pad --pad 1 --force in.jpg -o in.jpg
  cmp in.jpg wanted.jpg
  cp half.jpg copy.jpg
  fails 1 truncated halfpix pad --pad 1 --force half.jpg -o half.jpg
  cmp half.jpg copy.jpg
}

@test "a FIFO, an open descriptor and the longest name all get the same bytes" {
  make_files
  halfpix pad --pad 1 in.jpg -o wanted.npy
  mkfifo fifo.npy
  halfpix pad --pad 1 in.jpg -o fifo.npy &
  cmp fifo.npy wanted.npy
  wait $!
  [[ -p fifo.npy ]]
  { echo first && halfpix pad --pad 1 in.jpg -f npy -o /dev/stdout; } >joined
  cmp -i 6:0 joined wanted.npy
  exec 7>out/nameless
  rm out/nameless
  halfpix pad --pad 1 in.jpg -f npy -o /dev/fd/7
  cmp /dev/fd/7 wanted.npy
  unharmed
  long=$(printf 'x%.0s' {1..251}).npy
  halfpix pad --pad 1 in.jpg -o "$long"
  cmp "$long" wanted.npy
}

@test "a missing directory and a terminal are refused" {
  make_files
  fails 1 'create its directory' halfpix pad --pad 1 in.jpg -o missing/a.png
  py 'import pty, subprocess
_, terminal = pty.openpty()
done = subprocess.run("halfpix pad --pad 1 in.jpg -o -".split(), stdout=terminal, stderr=-1)
assert done.returncode and b"terminal" in done.stderr, done'
}
