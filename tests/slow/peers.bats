#!/usr/bin/env bats
# Shards against the webdataset package, and frames against ffmpeg. It installs both.
load ../cli/common
load ../cli/datasets

setup_file() {
  local venv=$ROOT/build/webdataset-venv
  "$ROOT/scripts/install-packages" ffmpeg python3-venv python3-numpy python3-pil
  if [[ ! -e $venv/installed ]]; then
    /usr/bin/python3 -m venv --clear --system-site-packages "$venv"
    "$venv/bin/pip" install -q webdataset==1.0.2
    touch "$venv/installed"
  fi
  export PYTHON=$venv/bin/python
}

@test "webdataset reads what becomes of its own shard, without the sample that failed" {
  check <<'PY'
import webdataset
pictures = [encoded() for _ in range(20)]
pictures[7] = b"junk"
with webdataset.TarWriter("in.tar") as writer:
    for i, picture in enumerate(pictures):
        writer.write({"__key__": f"é/{i}", "png": picture, "cls": i, "json": {"n": i}})
for options, key in ("", "png"), ("-f npy", "npy"):
    run(f"flip in.tar {options} -o out.tar", says="7.png", status=1)
    got = list(webdataset.WebDataset("out.tar", shardshuffle=False).decode("rgb8"))
    assert [sample["cls"] for sample in got] == [i for i in range(20) if i != 7]
    for sample in got:
        i = sample["cls"]
        assert sample["__key__"] == f"é/{i}" and sample["json"] == {"n": i}
        same(planes(sample[key]) if key == "png" else sample[key], decoded(pictures[i])[..., ::-1])
PY
}

@test "ffmpeg feeds and takes frames, as PPM, PNG and JPEG" {
  source=(ffmpeg -v error -f lavfi -i testsrc=size=320x240:rate=25:duration=2)
  "${source[@]}" -vf hflip -f rawvideo -pix_fmt rgb24 wanted.raw
  for codec in ppm png; do
    "${source[@]}" -f image2pipe -c:v $codec - | halfpix flip --frames - -o - |
      ffmpeg -v error -f image2pipe -c:v $codec -i - -f rawvideo -pix_fmt rgb24 - | cmp - wanted.raw
  done
  "${source[@]}" -f image2pipe -c:v mjpeg - | halfpix resize --scale 0.5 --frames - -f jpeg -o - |
    ffmpeg -v error -f image2pipe -c:v mjpeg -i - -f rawvideo -pix_fmt gray small.raw
  (($(stat -c %s small.raw) == 50 * 160 * 120))
}

@test "the manual's video comes out square, with every frame" {
  ffmpeg -v error -f lavfi -i testsrc=size=320x240:rate=25:duration=1 clip.mp4
  bash -e -o pipefail -c "$(sed -n '/^ffmpeg -i clip/,/square.mp4$/p' "$ROOT/man/halfpix-tasks.7")" </dev/null
  [[ $(ffprobe -v error -show_entries stream=width,height,nb_frames -of csv=p=0 square.mp4) == 64,64,25 ]]
}
