"""An output appears whole or not at all, and nothing else is harmed or left behind."""

import errno
import fcntl
import os
import pty
import re
import resource
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest
from commands import fails, finished, halfpix
from imagefiles import cjpeg, noise
from PIL import Image

PAD = "pad --pad 1"


@pytest.fixture(autouse=True)
def _files(_empty_folder):
    """in.jpg, its first half as half.jpg, and an earlier out/a.png."""
    data = cjpeg(noise(900, 700, 3))
    Path("in.jpg").write_bytes(data)
    Path("half.jpg").write_bytes(data[: len(data) // 2])
    Path("out").mkdir()
    Path("out/a.png").write_text("earlier")


def content(path):
    return Path(path).read_bytes()


def outputs():
    return [path.name for path in Path("out").iterdir()]


def assert_unharmed():
    assert outputs() == ["a.png"] and content("out/a.png") == b"earlier"


def assert_replaced():
    Image.open("out/a.png", formats=["PNG"]).load()


def start(command, **options):
    return subprocess.Popen(["halfpix", *command.split()], **options)


def interrupt(number):
    """Sends a signal to a run that has written part of its output and waits for more input."""
    # A background job starts with some signals ignored.
    command = f"env --default-signal halfpix {PAD} - -o out/a.png"
    with subprocess.Popen(command.split(), stdin=subprocess.PIPE) as process:
        process.stdin.write(content("half.jpg"))
        process.stdin.flush()
        while not any(path.stat().st_size for path in Path("out").glob(".*")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait() == -number


def test_a_truncated_input_leaves_no_new_file_and_harms_no_earlier_one():
    for name in "a.png", "b.jpg", "c.npy":
        fails(1, "^halfpix: half.jpg: .*truncated", f"{PAD} half.jpg -o out/{name}")
    assert_unharmed()


def test_a_late_warning_under_strict_harms_nothing():
    command = "warp-grid --affine 1e9,0,0,0,1,0 --strict in.jpg -o out/a.png"
    fails(1, "invalid position.*--strict", command)
    assert_unharmed()


def test_a_disk_that_fills_up_harms_nothing():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (65536, 65536))

    for name in "a.png", "b.jpg", "c.npy":
        says = f"^halfpix: out/{name}: cannot write it"
        fails(1, says, f"{PAD} in.jpg -o out/{name}", preexec_fn=limit)
    assert_unharmed()
    fails(1, "No space left.*free some space", f"{PAD} in.jpg -f png -o /dev/full")
    assert Path("/dev/full").is_char_device()


def test_ctrl_c_sigterm_and_sighup_end_it_and_harm_nothing():
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        interrupt(number)
        assert_unharmed()


def test_what_sigkill_leaves_is_hidden_and_the_next_run_removes_it():
    interrupt(signal.SIGKILL)
    assert [name for name in outputs() if not name.startswith(".")] == ["a.png"]
    assert content("out/a.png") == b"earlier"
    halfpix(f"{PAD} in.jpg -o out/a.png")
    assert outputs() == ["a.png"]
    assert_replaced()


def test_a_closed_pipe_is_a_failure_with_one_message():
    for kind in "png", "npy":
        with start(
            f"{PAD} in.jpg -f {kind} -o -", stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as process:
            process.stdout.read(10)
            process.stdout.close()
            assert process.stderr.read() == (
                b"halfpix: standard output: cannot write it: Broken pipe; the reader stopped"
                b" early\n"
            )
        assert process.returncode == 1


def test_writers_of_one_output_take_turns():
    writers = [start(f"pad --pad {amount} in.jpg -o out/a.png") for amount in (1, 2, 3, 4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert outputs() == ["a.png"]
    assert_replaced()


def test_another_runs_temporary_file_is_named_when_it_holds_up_or_stops_a_write():
    hashed = subprocess.check_output(["xxhsum", "-H3"], input="a.png", text=True)
    temporary = Path(f"out/.halfpix-{re.search('[0-9a-f]{16}', hashed)[0]}.tmp")
    command = f"{PAD} in.jpg -o out/a.png"
    temporary.mkdir()
    fails(1, f"out/a.png: another run's temporary file, {temporary}, ", command)
    temporary.rmdir()
    with temporary.open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        process = start(command, stderr=subprocess.PIPE, text=True)
        assert re.match(f"halfpix: {temporary}: another run .*waiting", process.stderr.readline())
        assert content("out/a.png") == b"earlier"
    process.communicate()
    assert process.returncode == 0
    assert_replaced()


def test_a_replaced_file_keeps_its_acl_and_attributes_and_gains_none_from_its_directory():
    def acl(user):
        """In the form that the kernel takes: the owner and that user may read and write."""
        entries = [(1, 6, -1), (2, 6, user), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
        return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)

    def attributes(path):
        return path.stat().st_mode, {key: os.getxattr(path, key) for key in os.listxattr(path)}

    replaced = [Path("out/a.png"), Path("out/plain.png")]
    for path in replaced:
        path.write_text("earlier")
        path.chmod(0o640)
    try:
        os.setxattr("out/a.png", "system.posix_acl_access", acl(1234))
        os.setxattr("out/a.png", "user.origin", b"camera")
        os.setxattr("out", "system.posix_acl_default", acl(4321))
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        pytest.skip("this file system lacks ACLs or extended attributes")
    for path in replaced:
        before = attributes(path)
        halfpix(f"{PAD} in.jpg -o {path}")
        assert attributes(path) == before
    assert_replaced()
    halfpix(f"{PAD} in.jpg -o out/new.png")
    assert "system.posix_acl_access" in os.listxattr("out/new.png")


def test_a_symbolic_link_is_written_through_even_a_dangling_one_and_stays_a_link():
    links = {
        "links/first.png": "../out/a.png",
        "second.png": "links/first.png",
        "dangling.png": "out/new.png",
        "loop.png": "loop.png",
    }
    Path("links").mkdir()
    for link, target in links.items():
        Path(link).symlink_to(target)
    fails(1, "truncated", f"{PAD} half.jpg -o second.png")
    assert_unharmed()
    halfpix(f"{PAD} in.jpg -o second.png")
    halfpix(f"{PAD} in.jpg -o dangling.png")
    fails(1, "loop.png: .*[Ss]ymbolic link", f"{PAD} in.jpg -o loop.png")
    assert all(Path(link).is_symlink() for link in links)
    assert_replaced()
    assert content("out/a.png") == content("out/new.png")


def test_a_new_file_follows_the_umask_and_a_replaced_one_keeps_its_mode_and_owner():
    Path("out/a.png").chmod(0o604)
    if os.geteuid() == 0:
        os.chown("out/a.png", 1234, 5678)
    before = Path("out/a.png").stat()
    for name in "a.png", "b.png":
        halfpix(f"{PAD} in.jpg -o out/{name}", umask=0o027)
    after = Path("out/a.png").stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (
        before.st_mode,
        before.st_uid,
        before.st_gid,
    )
    assert Path("out/b.png").stat().st_mode & 0o777 == 0o640


def test_a_file_or_directory_that_may_not_be_written_is_left_alone():
    # Without this capability, root is bound by modes like anyone.
    bound = [] if os.geteuid() else ["setpriv", "--bounding-set", "-dac_override"]
    if subprocess.run([*bound, "true"]).returncode:
        pytest.skip("root cannot give up its rights here")
    Path("out/a.png").chmod(0o444)
    fails(1, "out/a.png: .*Permission denied", f"{PAD} in.jpg -o out/a.png", under=bound)
    Path("out").chmod(0o555)
    fails(1, "out/b.png: .*Permission denied", f"{PAD} in.jpg -o out/b.png", under=bound)
    Path("out/a.png").chmod(0o644)
    fails(1, "out/a.png: .*directory is not writable", f"{PAD} in.jpg -o out/a.png", under=bound)
    Path("out").chmod(0o755)
    assert_unharmed()


def test_an_output_replaces_its_own_input_under_any_name_only_with_force():
    halfpix(f"{PAD} in.jpg -o wanted.jpg")
    whole, half = content("in.jpg"), content("half.jpg")
    Path("soft.jpg").symlink_to("in.jpg")
    Path("hard.jpg").hardlink_to("in.jpg")
    for name in "in.jpg", "out/../in.jpg", "soft.jpg", "hard.jpg":
        fails(1, "own input.*--force", f"{PAD} in.jpg -o {name}")
    with Path("in.jpg").open() as source:
        fails(1, "own input", f"{PAD} - -o in.jpg", stdin=source)
    assert content("in.jpg") == whole
    halfpix(f"{PAD} --force in.jpg -o in.jpg")
    assert content("in.jpg") == content("wanted.jpg")
    fails(1, "truncated", f"{PAD} --force half.jpg -o half.jpg")
    assert content("half.jpg") == half


def test_a_fifo_an_open_descriptor_and_the_longest_name_all_get_the_same_bytes():
    halfpix(f"{PAD} in.jpg -o wanted.npy")
    wanted = content("wanted.npy")

    os.mkfifo("fifo.npy")
    process = start(f"{PAD} in.jpg -o fifo.npy")
    assert content("fifo.npy") == wanted
    assert process.wait() == 0 and Path("fifo.npy").is_fifo()

    with Path("joined").open("wb", buffering=0) as joined:
        joined.write(b"first")
        halfpix(f"{PAD} in.jpg -f npy -o /dev/stdout", stdout=joined)
    assert content("joined") == b"first" + wanted

    with Path("out/nameless").open("wb") as nameless:
        Path("out/nameless").unlink()
        path = f"/dev/fd/{nameless.fileno()}"
        halfpix(f"{PAD} in.jpg -f npy -o {path}", pass_fds=[nameless.fileno()])
        assert content(path) == wanted
    assert_unharmed()

    longest = "x" * 251 + ".npy"
    halfpix(f"{PAD} in.jpg -o {longest}")
    assert content(longest) == wanted


def test_a_missing_directory_and_a_terminal_are_refused():
    fails(1, "create its directory", f"{PAD} in.jpg -o missing/a.png")
    _, terminal = pty.openpty()
    done = finished(f"{PAD} in.jpg -o -", stdout=terminal)
    assert done.returncode > 0 and "terminal" in done.stderr
