#!/usr/bin/env bats
# Reading GIF, against Pillow.
load common
load imagefiles

# The same as with_files, with gif() to make a file of noise, and a picture's colours from Pillow.
with_gifs() {
  { cat <<'PY' && cat; } | with_files
def gif(width, height, colours=256, **options):
    image = Image.fromarray(noise(height, width, levels=colours), "P")
    image.putpalette(noise(colours, 3).tobytes())
    file = io.BytesIO()
    image.save(file, "GIF", **{"interlace": False, **options})
    return file.getvalue()

def colours_of(data):
    image = opened(data)
    mode = "L" if image.mode == "L" else "RGB"
    return pixels(image.convert(mode + "A" * ("transparency" in image.info)))
PY
}

@test "colours, gray, transparency and interlacing are Pillow's" {
  with_gifs <<'PY'
for size, colours in ((1, 1), 2), ((17, 19), 5), ((150, 131), 256):
    for options in {}, {"interlace": True}, {"transparency": 1, "optimize": False}:
        data = gif(*size, colours, **options)
        same(samples(data, piped=colours == 5), colours_of(data), (size, options))
for channels, options in (1, {}), (2, {"transparency": 7}):
    data = saved(noise(40, 40, 1), "GIF", optimize=False, **options)
    assert colours_of(data).shape[-1] == channels
    same(samples(data), colours_of(data))
PY
}

@test "a frame lies on its canvas, and further frames draw a warning" {
  with_gifs <<'PY'
for options in {}, {"transparency": 3, "interlace": True}:
    data, size = gif(20, 18, **options), struct.pack("<HH", 20, 18)
    for canvas in (31, 29), (5, 5):
        moved = data.replace(b",\0\0\0\0" + size, b",\4\0\3\0" + size)
        moved = moved[:6] + struct.pack("<HH", *canvas) + moved[10:]
        same(samples(moved), colours_of(moved), (options, canvas))
data = gif(20, 18, save_all=True, append_images=[Image.fromarray(picture(20, 18))], comment="a,b")
same(samples(data, warning="only its first frame"), colours_of(data))
PY
}

@test "--indexed gives the indices, and a PNG keeps their palette" {
  with_gifs <<'PY'
data = gif(20, 18, 16, transparency=3)
same(samples(data, "convert-fp32 --indexed"), pixels(data))
written = run(data, "pad --pad 0 --indexed")
same(pixels(written), pixels(data))
same(colours_of(written), colours_of(data))
PY
}

@test "a cut file is refused or read as far as it goes, and a corrupt or huge one is refused" {
  with_gifs <<'PY'
for interlace in False, True:
    data = gif(64, 64, interlace=interlace)
    for end in 3, 9, 400, 788, len(data) // 2, -2:
        refused(data[:end], "truncated", piped=interlace)
    got = samples(data[: len(data) // 2], "convert-fp32 --allow-truncated", warning="truncated")
    wanted = colours_of(data)
    if interlace:
        same(got[::8], wanted[::8])
        same(got[1::2], got[::2])
    else:
        same(got[:16], wanted[:16])
        assert (got[-1] == opened(data).getpalette()[:3]).all()
    same(samples(data[:-1]), wanted)
size = struct.pack("<HH", 64, 64)
refused(data.replace(size, struct.pack("<HH", 64, 99)), "corrupt")
refused(data.replace(size, b"\xff" * 4), "--max-pixels")
refused(data[:781] + b";", "no frame")
PY
}

@test "a module that is there but does not load is not called missing" {
  cp "$HALFPIX" alone
  printf GIF89a >a.gif
  fails 1 'install the package halfpix-modules, or .* pip' ./alone info a.gif
  modules=halfpix-$(halfpix --version | awk 'NR == 1 { print $2 }')
  mkdir "$modules"
  touch "$modules/halfpix-gif.so"
  fails 1 'halfpix-gif.so: .*it is installed, so install .* the library' ./alone info a.gif
}
