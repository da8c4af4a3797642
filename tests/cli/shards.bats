#!/usr/bin/env bats
# Tar archives as inputs and outputs.
load common
load batch_common
load datasets
load slurm

@test "a shard gives a shard of what its images give alone, by file or pipe and on any threads" {
  check <<'PY'
members = samples(6) + [("d/é 猫.seg.png", encoded()), ("d/" + "long" * 40 + ".jpg", encoded("JPEG")),
    ("e\u0301.npy", npy(noise(5))), ("._0.jpg", b"Apple's"), ("bare", encoded()), ("empty", b"")]
is_image = lambda name: name[0] != "." and name.endswith(("jpg", "png", "bare"))
kind = lambda name: "jpeg" if name.endswith("jpg") else "png"
want = [(name, run(f"resize --size 8x6 - -f {kind(name)} -o -", data) if is_image(name) else data)
        for name, data in members]
for style in tarfile.PAX_FORMAT, tarfile.GNU_FORMAT:
    write("in/a.tar", tar(members, style))
    run("resize --size 8x6 in/a.tar -o out/ -j 1")
    assert untar("out/a.tar") == want
first = Path("out/a.tar").read_bytes()
run("resize --size 8x6 in/a.tar -o other.tar -j 5")
assert Path("other.tar").read_bytes() == first == run("resize --size 8x6 - -o - -j 3", tar(members))
assert untar(run("resize --size 8x6 /dev/stdin -o -", tar(members[:3]) + tar(members[3:]))) == want
PY
}

@test "members keep their owners, modes and times, and images get the extension of their format" {
  check <<'PY'
own = dict(mode=0o640, mtime=1234567890, uid=70000, gid=5, uname="user", gname="lab")
members = [(entry("d", type=tarfile.DIRTYPE), b""), (entry("d/a.JPG", **own), encoded("JPEG")),
    (entry("d/a.txt", **own), b"x"), (entry("d/b.txt", type=tarfile.LNKTYPE, linkname="d/a.txt"), b""),
    (entry("../up", type=tarfile.SYMTYPE, linkname="d"), b"")]
out = run("convert-fp16 - -f npy -o -", tar(members))
got = tarfile.open(fileobj=io.BytesIO(out)).getmembers()
assert [m.name for m in got] == ["d", "d/a.npy", "d/a.txt", "d/b.txt", "../up"]
assert got[0].isdir() and got[3].islnk() and got[4].issym() and got[3].linkname == "d/a.txt"
assert all(getattr(m, key) == value for m in got[1:3] for key, value in own.items())
same(loaded(untar(out)[1][1]), decoded(members[1][1]).astype("f2"))
assert os.listdir() == []
run("flip - -f npy -o o.tar", tar([("a.jpg", encoded("JPEG")), ("a.png", encoded())]),
    "two of its members .* a.npy.*\nhalfpix: 0 done, 0 skipped, 1 failed", 1)
link = entry("b.png", type=tarfile.LNKTYPE, linkname="a.png")
run("flip - --stats", tar([("a.png", encoded()), (link, b"")]), "b.png: it is a link to a.png", 1)
PY
}

@test "a failed image takes its sample with it" {
  check <<'PY'
good = encoded()
write("a.tar", tar([("0.png", good), ("1.cls", b"1"), ("1.seg.png", good), ("1.jpg", b"junk"), ("1.txt", b""),
    ("1.z.png", good), ("10.png", good), ("d.x/1.png", good), ("1.late", b"")]))
run("flip a.tar -o out/ --manifest m.jsonl -j 3", status=1,
    says="^halfpix: a.tar: 1.jpg: .*\n.*1.jpg: 1 earlier image is left out.*\n.*1.z.png: it is left out.*\n.* 3 done, 0 skipped, 3 failed")
assert names("out/a.tar") == ["0.png", "10.png", "d.x/1.png"]
assert column("status") == ["ok", "failed", "failed", "failed", "ok", "ok"]
assert run("flip a.tar -o -", says="1.jpg", status=1) == Path("out/a.tar").read_bytes()
before = Path("a.tar").read_bytes()
run("flip a.tar -o ./ --force", says="a.tar: it is left as it was", status=1)
assert Path("a.tar").read_bytes() == before

write("big.tar", tar([("0.png", good), ("1.mp4", bytes(33 << 20)), ("1.png", b"junk"), ("2.png", good)]))
run("flip big.tar -o out/", says="1.png", status=1)
assert names("out/big.tar") == ["0.png", "2.png"]
run("flip big.tar -o -", says="cannot be taken back", status=1)
PY
}

@test "an archive that is cut anywhere, corrupt or has too large a member leaves no output" {
  check <<'PY'
whole = tar(samples(2), tarfile.GNU_FORMAT)
end = (len(whole.rstrip(b"\0")) + 511) // 512 * 512
for size in [100, *range(512, end + 1, 256)]:
    write("a.tar", whole[:size])
    run("flip a.tar -o out/ --manifest m.jsonl", says="a.tar: the file is truncated.*\n.* 0 done", status=1)
    assert os.listdir("out") == [] and column("name") == ["a.tar"], size
run("flip - --stack -o out/all.npy", whole[:end], "truncated", 1)
assert not run("flip - -o -", whole[:end], "truncated", 1).endswith(bytes(1024))
huge = entry("film.mp4", size=2**30 + 1).tobuf()
for data, says in [(b"", "empty"), (whole[:1024] + b"?" + whole[1025:], "corrupt"), (huge, "film.mp4 is over the limit of 1 GiB"),
                   (b"\x1f\x8b" + bytes(600), "zcat")]:
    write("a.tar", data)
    run("flip a.tar -o out/", says=says, status=1)
assert os.listdir("out") == []
run("flip - -o /dev/full", whole, "^halfpix: /dev/full: cannot write it[^\n]*\n[^\n]* 0 done, 0 skipped, 1 failed", 1)
run("flip - -o none.tar", tar([("a.txt", b"")]), "warning: .* holds no image")
PY
}

@test "shards and files go into one stack, to a file or a pipe" {
  check <<'PY'
members = samples(5, "PNG")
write("a.tar", tar(members[:9])), write("b.tar", tar(members[9:])), write("two.npy", npy(noise(2, 3, 12, 16)))
pictures = np.stack([decoded(data) for _, data in members[1::3]])
want = np.concatenate([pictures[:3], np.load("two.npy"), pictures[3:]])
command = "convert-fp32 a.tar two.npy b.tar --stack -j 4"
assert run(f"{command} -o -") == npy(want) and run(f"{command} -f raw -o -") == want.tobytes()
for status in "ok", "skipped":
    run(f"{command} -o all.npy --manifest m.jsonl --skip-existing")
    same(np.load("all.npy"), want)
    assert column("index") == [0, 1, 2, 3, 5, 6] and set(column("status")) == {status}
write("c.tar", tar([("bad.png", b""), members[1], ("wide.png", encoded(width=17)), members[4]]))
run("flip c.tar --stack -o c.npy", says="c.tar: wide.png: its result has shape", status=1)
assert not Path("c.npy").exists()
run("flip c.tar --stack --skip-failed -o c.npy --manifest m.jsonl", says="2 done, 0 skipped, 2 failed", status=1)
same(np.load("c.npy"), pictures[:2, ..., ::-1])
assert column("index") == [None, 0, None, 1]
PY
}

@test "a manifest has a line for each image, by which shards are checked and resumed" {
  check <<'PY'
members = samples(4)
write("in/a.tar", tar(members[:6])), write("in/b.tar", tar(members[6:]))
command = "resize --size 8x6 in/a.tar in/b.tar"
resume = f"{command} -o out/ --manifest m.jsonl --skip-existing"
run(resume)
assert column("name") == ["a.tar/0000.jpg", "a.tar/0001.jpg", "b.tar/0002.jpg", "b.tar/0003.jpg"]
assert column("member")[3] == "0003.jpg" and column("part_of")[3] == "b.tar" and column("images") == [2] * 4
assert column("output")[3] == "out/b.tar" and column("output_bytes")[3] == os.path.getsize("out/b.tar")
first, b = Path("m.jsonl").read_text(), Path("out/b.tar").read_bytes()
write("out/b.tar", b[:600] + b"?" + b[601:])
assert run(f"{resume} -n") == b"out/b.tar\n"
run(resume)
assert column("status") == ["skipped", "skipped", "ok", "ok"] and Path("out/b.tar").read_bytes() == b
assert Path("m.jsonl").read_text().replace("skipped", "ok") == first
Path("m.jsonl").write_text(first.split("\n", 1)[1])
run(resume)
assert column("status") == ["ok", "ok", "skipped", "skipped"]
write("out/b.tar", b[:-1024])
run(f"{command} -o out/ --skip-existing -v", says="a.tar: skipped(.|\n)*2 done, 1 skipped")

for shard in range(3):
    run(f"{command} --check m.jsonl --shard {shard}/3")
write("in/b.tar", tar([("0002.jpg", encoded("JPEG"))]))
run(f"{command} --check m.jsonl", says="0002.jpg: its digest differs.*\n.*0003.jpg: it is missing", status=1)
PY
}

@test "a directory gives shards only with --all-formats, and what cannot work is refused" {
  check <<'PY'
write("in/a.tar", tar(samples(1))), write("in/b.png", encoded()), write("png.tar", encoded())
run("flip in -o out/", says="a.tar: 1 file is left out.*--all-formats")
run("flip in -o all/ --all-formats")
assert os.listdir("out") == ["b.png"] and sorted(os.listdir("all")) == ["a.tar", "b.png"]
run("flip png.tar -o png.png")
run("flip in/a.tar -o in/", says="would replace its own input", status=1)
for rest, says in [("in/a.tar -o a.png", "is a tar archive"), ("in/b.png -o b.tar", "needs a tar input.*pack it"),
    ("in -q -o b.tar", "pack them with tar"), ("--files-from - --all-formats -o o/", "no effect without a directory"),
    ("in/a.tar --frames -o -", "does not take"), ("in/a.tar --split -o o/", "does not take"), ("in/a.tar --bench 1", "does not take"),
    ("in/a.tar all/a.tar -o o/", "both write"), ("in/a.tar -o in/ --force --skip-existing --manifest m", "cannot tell")]:
    run(f"flip {rest}", says=says, status=2)
run("info in/a.tar", says="is a tar archive, but one image", status=1)
run("compare - in/b.png", tar(samples(1)), "is a tar archive, but one image", 2)
PY
}

@test "memory does not follow a shard's size" {
  check <<'PY'
picture, film = encoded(), bytes(200_000)
few, many = (tar(m for i in range(n) for m in [(f"{i}.png", picture), (f"{i}.mp4", film)]) for n in (100, 500))
assert peak_megabytes("flip - -o - -j 2", many) < peak_megabytes("flip - -o - -j 2", few) + 30
PY
}

@test "the bar counts images, and slurm-array spreads shards" {
  check <<'PY'
for i in range(4):
    write(f"in/{i}.tar", tar(samples(2)))
PY
  [[ $(on_terminal 80 'halfpix flip in/*.tar -o single/ --manifest single.jsonl') =~ \]\ 0\ images.*8\ done ]]
  mock_slurm
  for _ in 1 2; do
    halfpix-slurm-array --shards 2 --manifest m.jsonl -- halfpix flip in/*.tar -o out/
  done
  diff -r single out
  [[ $(column digest m.jsonl) == "$(column digest single.jsonl)" && $(column status m.jsonl) != *ok* ]]
}
