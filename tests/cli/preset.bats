#!/usr/bin/env bats
# halfpix preset, against Pillow.
load common
load steps

@test "imagenet, imagenet-v2 and clip give the bits of Pillow and NumPy" {
  check <<'EOF'
IMAGENET = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
CLIP = [0.48145466, 0.4578275, 0.40821073], [0.26862954, 0.26130258, 0.27577711]
for file, w, h, mode in ("wide.jpg", 403, 301, "RGB"), ("tall.jpg", 90, 133, "L"), ("clear.png", 50, 50, "RGBA"):
    image = photo(file, w, h, mode).convert("RGB")
    for name, short, resample, numbers in (("imagenet", 256, "BILINEAR", IMAGENET),
                                           ("imagenet-v2", 232, "BILINEAR", IMAGENET),
                                           ("clip", 224, "BICUBIC", CLIP)):
        size = [short * side // min(w, h) for side in (w, h)]
        left, top = (round((side - 224) / 2) for side in size)
        window = image.resize(size, Image.Resampling[resample]).crop((left, top, left + 224, top + 224))
        mean, std = f4(numbers)[..., None, None]
        same(step(f"preset {name} {file}"), (planes(window) - mean) / std)
EOF
}

@test "yolo letterboxes on gray" {
  check <<'EOF'
image = photo("in.png", 640, 101)
want = np.pad(planes(image), [(0, 0), (269, 270), (0, 0)], constant_values=114 / 255)
same(step("preset yolo in.png"), want)
EOF
}

@test "what --list prints can be pasted" {
  check <<'EOF'
photo("in.jpg", 70, 50, "L")
listed = re.findall("# (.*)\nhalfpix (.*)\n", run("preset --list").decode())
assert [name for name, _ in listed] == ["imagenet", "imagenet-v2", "clip", "yolo"]
for name, chain in listed:
    same(step(f"{chain} in.jpg"), step(f"preset {name} in.jpg"))
EOF
}

@test "the user's common options override a preset's" {
  check <<'EOF'
image, exif = photo("plain.png", 60, 40), Image.Exif()
exif[0x0112] = 6
image.save("tagged.png", exif=exif)
image.transpose(Image.Transpose.ROTATE_270).save("turned.png")
same(step("preset clip tagged.png"), step("preset clip plain.png"))
same(step("preset --orient clip tagged.png"), step("preset clip turned.png"))
same(step("preset yolo tagged.png"), step("preset yolo turned.png"))
same(step("preset yolo --no-orient tagged.png"), step("preset yolo plain.png"))
same(step("preset yolo --channels bgr plain.png"), step("preset yolo plain.png")[::-1])
EOF
}

@test "a preset is a link of a chain, and makes a tensor" {
  check <<'EOF'
photo("in.jpg", 70, 50)
want = step("preset imagenet in.jpg")
same(step("pad --pad 0 then preset imagenet then convert-fp16 in.jpg"), want.astype("f2"))
assert run("preset imagenet in.jpg -o - -f raw") == want.tobytes()
run("preset yolo in.jpg -o out/")
assert np.load("out/in.npy").shape == (3, 640, 640)
EOF
}

@test "wrong uses of preset are usage errors" {
  fails 2 'imagenet, imagenet-v2, clip or yolo' halfpix preset resnet in.jpg -o out.npy
  fails 2 "put --from before a model's folder" halfpix preset model/ in.jpg -o out.npy
  mkdir vit
  fails 2 "put --from before a model's folder" halfpix preset vit in.jpg -o out.npy
  fails 2 'needs a name' halfpix preset -o out.npy
  fails 2 'no option --short' halfpix preset imagenet --short 300 in.jpg -o out.npy
  fails 2 'stands alone' halfpix preset --list imagenet
  fails 2 'stands alone' halfpix preset --list -o list.txt
}
