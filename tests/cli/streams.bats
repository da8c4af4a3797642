#!/usr/bin/env bats
# Standard input, output and error that are non-blocking, or that close early.
load common
load batch_common

# unblocked INPUT COMMAND...: as the command, but through small non-blocking pipes. The input comes
# late and the output is read late, so that the command finds the one empty and the other full.
unblocked() {
  py 'import fcntl, os, subprocess, sys, threading, time
(source, feed), (drain, sink) = os.pipe(), os.pipe()
for end in source, sink:
    os.set_blocking(end, False)
    fcntl.fcntl(end, fcntl.F_SETPIPE_SZ, 4096)
process = subprocess.Popen(sys.argv[2:], stdin=source, stdout=sink, stderr=sink)
os.close(source), os.close(sink)
def write():
    with open(feed, "wb") as file:
        file.write(open(sys.argv[1], "rb").read())
time.sleep(0.1)
threading.Thread(target=write).start()
time.sleep(0.1)
sys.stdout.buffer.write(open(drain, "rb").read())
sys.exit(process.wait())' "$@"
}

alike() {
  halfpix "${@:2}" <"$1" 2>&1 | cat >wanted
  unblocked "$1" halfpix "${@:2}" >got
  cmp got wanted
  (($(stat -c %s got) > 8192))
}

@test "non-blocking pipes lose nothing" {
  halfpix fill --shape 3,100,100 --uniform 0,1 -o in.npy
  pictures a.png
  for i in {1..200}; do ln a.png "a-name-that-is-long-enough-to-fill-a-pipe-$i.png"; done
  printf '%s\n' a-*.png >list
  alike in.npy pad --pad 1 - -o -
  alike /dev/null info a-*.png
  alike list pad --pad 1 --files-from - -n -o out/
  alike list pad --pad 1 --files-from - -o out/ --manifest -
  run -1 unblocked /dev/null halfpix info absent-{1..300}.png
  ((${#lines[@]} == 300))
}

@test "text for a reader that has had enough ends in silence, but a full disk is named" {
  pictures a.png
  py 'import os, subprocess
for command, status in {"info a.png": 1, "pad --pad 1 -n a.png -o b.png": 1, "compare a.png a.png": 2}.items():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(["halfpix", *command.split()], stdout=writer, stderr=-1)
    assert (done.returncode, done.stderr) == (status, b""), done
    done = subprocess.run(["halfpix", *command.split()], stdout=open("/dev/full", "w"), stderr=-1)
    assert done.returncode == status and done.stderr.count(b"No space left") == 1, done'
}
