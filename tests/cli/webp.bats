#!/usr/bin/env bats
# Reading and writing WebP, against Pillow.
load common
load imagefiles

@test "lossy and lossless pictures are Pillow's, with and without alpha" {
  with_files <<'PY'
for width, height in (1, 1), (33, 17), (400, 700):
    for channels in 3, 4:
        for lossless in False, True:
            photo = noise(height, width, channels)
            data = saved(photo, "WebP", lossless=lossless, quality=60, method=0)
            same(samples(data, piped=lossless), pixels(data), (width, channels, lossless))
PY
}

@test "an animation gives its first frame on its canvas, and a second file draws a warning" {
  with_files <<'PY'
first = np.zeros((30, 40, 4), "u1")
first[8:21, 12:31] = picture(19, 13, 4) | 1
for lossless in False, True:
    later = [Image.fromarray(picture(40, 30, 4))]
    data = saved(first, "WebP", save_all=True, append_images=later, lossless=lossless)
    assert data[data.index(b"ANMF") + 8] == 6, "the frame starts at x = 12"
    same(samples(data, warning="only its first frame"), pixels(data))
still = saved(picture(9, 9), "WebP")
same(samples(still + still, warning="another picture", piped=True), pixels(still))
same(samples(still + b"trailer"), pixels(still))
PY
}

@test "--lossless keeps every sample, also under an alpha of 0, and --quality is libwebp's" {
  with_files <<'PY'
for channels, as_read in (1, [0, 0, 0]), (2, [0, 0, 0, 1]), (3, [0, 1, 2]), (4, [0, 1, 2, 3]):
    photo = noise(21, 34, channels)
    photo[:9, :, -1] = 0
    data = run(saved(photo, "PNG"), "pad --pad 0 -f webp --lossless")
    same(pixels(data), photo[..., as_read], channels)
photo = picture(90, 70)
for option, quality in ("", 90), ("--quality 20", 20):
    data = run(png(photo), f"pad --pad 0 -f webp {option}")
    same(pixels(data), pixels(saved(photo, "WebP", quality=quality)), quality)
refused(png(photo), "limit of 16383", "resize --size 16384x1 -f webp")
PY
  fails 2 'blur the labels' halfpix pad --pad 0 --indexed input -o out.webp
}

@test "orientation, profiles and metadata work as in a JPEG" {
  with_files <<'PY'
photo, profile, xmp = picture(24, 16), display_profile(), b"<x:xmpmeta>note</x:xmpmeta>"
data = saved(photo, "WebP", lossless=True, icc_profile=profile, exif=exif(6), xmp=xmp)
same(samples(data), np.rot90(photo, -1))
converting = "convert-fp32 --to-srgb --no-orient"
same(samples(data, converting), samples(png(photo, before=iccp(profile)), converting))
plain = opened(run(data, "pad --pad 0 -f webp"))
assert plain.info["icc_profile"] == profile and not {"exif", "xmp"} & set(plain.info)
kept = opened(run(data, "pad --pad 0 -f webp --keep-metadata"))
assert (kept.size, kept.getexif()[0x112], kept.info["xmp"]) == ((16, 24), 1, xmp)
gray = png(photo[..., :1], GRAY, before=iccp(display_profile(gray=True)))
assert "icc_profile" not in opened(run(gray, "pad --pad 0 -f webp", warning="no gray")).info
run(saved(photo, "WebP", icc_profile=profile[:200]), "pad --pad 0", warning="profile is damaged")
run(saved(photo, "PNG", dpi=(300, 300)), "pad --pad 0 -f webp --keep-metadata", warning="resolution")
PY
}

@test "--fast-decode comes close on a lossy picture, and leaves other kinds alone" {
  with_files <<'PY'
for width, channels, lossless in (240, 3, False), (239, 3, False), (240, 4, False), (240, 3, True):
    photo = picture(width, 180, channels, grain=60)
    data = saved(photo, "WebP", lossless=lossless, method=0, exif=exif(6))
    exact, fast = (samples(data, "resize --size 21x28" + more) for more in ("", " --fast-decode"))
    reduces = (width, channels, lossless) == (240, 3, False)
    assert np.array_equal(fast, exact) != reduces
    assert abs(fast - exact).mean() < 1
PY
}

@test "a cut file is refused or read as far as it goes, and a corrupt or huge one is refused" {
  with_files <<'PY'
for channels, lossless in (3, False), (4, False), (4, True):
    data = saved(noise(200, 64, channels), "WebP", lossless=lossless)
    for end in 6, 15, 25, len(data) // 2, -1:
        refused(data[:end], "truncated", piped=lossless)
    cut = data[: len(data) * 7 // 8]
    got = samples(cut, "convert-fp32 --allow-truncated", warning="truncated")
    same(got[:64], pixels(data)[:64])
    assert not got[-1].any()
data = saved(noise(64, 64, 3), "WebP")
short = data[:4] + struct.pack("<I", 992) + data[8:16] + struct.pack("<I", 980) + data[20:1000]
refused(short, "corrupt")
refused(data[:23] + b"bad" + data[26:], "corrupt")
refused(data[:26] + b"\xff\x3f\xff\x3f" + data[30:], "--max-pixels", "pad --pad 1 --max-pixels 99999")
refused(b"RIFF\x24\0\0\0WAVEfmt ", "no PNG")
PY
}

@test "a directory keeps WebP as WebP, and a cut output is made again" {
  halfpix resize --size 90x "$TESTDATA/card.png" -o in.webp
  halfpix pad --pad 1 in.webp -o want/ --manifest made.jsonl
  halfpix pad --pad 1 in.webp --check made.jsonl
  mkdir out
  for bytes in 2 10 100; do
    for length in $bytes "$(stat -c %s want/in.webp)"; do
      head -c $bytes want/in.webp >out/in.webp
      truncate -s "$length" out/in.webp
      halfpix pad --pad 1 in.webp --skip-existing -o out/
      cmp {want,out}/in.webp
    done
  done
  halfpix pad --pad 2 in.webp --skip-existing -o out/
  cmp {want,out}/in.webp
}

@test "a lossless WebP stays lossless, unless --quality is given" {
  with_files <<'PY'
photo = noise(21, 34, 3)
exact, lossy = saved(photo, "WebP", lossless=True), saved(photo, "WebP")
same(pixels(run(exact, "pad --pad 0 -f webp")), photo)
same(pixels(run(exact, "pad --pad 0 -f webp --quality 90")), pixels(saved(photo, "WebP", quality=90)))
same(pixels(run(lossy, "pad --pad 0 -f webp")), pixels(saved(pixels(lossy), "WebP", quality=90)))
PY
  halfpix flip "$TESTDATA/card.png" --lossless -o a.webp
  halfpix flip "$TESTDATA/card.png" -o b.webp
  fails 1 '^halfpix: b.webp: lossy WebP.*1 done' halfpix flip --keep-type -j 1 a.webp b.webp -o out/
  halfpix compare out/a.webp "$TESTDATA/card.png"
}

@test "advice on formats names what will work" {
  halfpix flip "$TESTDATA/card.png" -o in.webp
  fails 1 'add --lossless' halfpix flip --keep-type in.webp -o out/
  fails 2 'no format that can be written' halfpix flip in.webp -o out.gif
  fails 1 'is an image.*convert-fp32' halfpix warp-grid --flow in.webp in.webp -o out.png
}
