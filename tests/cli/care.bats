#!/usr/bin/env bats
# --background, cut arrays, fp16 overflow, hints, and work that must not grow out of bounds.
load common
load steps
load batch_common

@test "--background lays an image over a colour and drops its alpha" {
  check <<'EOF'
rgba, gray = planes(photo("a.png", 7, 5, "RGBA")), planes(photo("g.png", 7, 5, "LA"))
def over(x, *colour):
    return x[:-1] * x[-1].astype("f8") + np.reshape(colour, (-1, 1, 1)) * (1 - x[-1].astype("f8"))
close(step("convert-fp32 --background 1 a.png"), over(rgba, 1), 1)
close(step("convert-fp32 --background 1,0,0.5 a.png"), over(rgba, 1, 0, 0.5), 1)
close(step("convert-fp32 --background 0.5 g.png"), over(gray, 0.5), 1)
close(step("convert-fp32 --background 1,0,0.5 g.png"), over(gray, 1, 0, 0.5), 1)
close(step("convert-fp32 --background 255 --unscaled a.png"), 255 * over(rgba, 1), 255)
same(step("crop --size 7x5 --dtype fp16 --background 0.3 a.png"),
     step("convert-fp16 --background 0.3 a.png"))
opaque = planes(photo("o.png", 7, 5))
same(step("convert-fp32 --background 1 o.png"), opaque)
run("convert-fp32 --background 1,1 a.png -o -", says="one value, or red", status=2)
EOF
}

@test "--allow-truncated reads a cut array, from a file or a pipe, with zeros for the rest" {
  check <<'EOF'
x = noise(2, 3, 4)
for stored in x, x.astype("f8"):
    cut = npy(stored)[: -5 * stored.itemsize + 1]
    open("cut.npy", "wb").write(cut)
    want = np.append(x.ravel()[:-5], f4([0] * 5)).reshape(x.shape)
    for name, data in ("cut.npy", b""), ("-", cut):
        run(f"crop --size 4x3 {name} -o out.npy", data, "truncated.*--allow-truncated", 1)
        run(f"crop --size 4x3 --allow-truncated {name} -o out.npy", data, "warning.*truncated")
        same(np.load("out.npy"), want)
EOF
}

@test "arithmetic that overflows fp16 warns, but not of what was infinite already" {
  check <<'EOF'
x = np.array([[60000, 1, -60000, np.inf]], "f2")
want = np.array([[np.inf, 2, -np.inf, np.inf]], "f2")
same(step("normalize --std 0.5", x, says="2 .*overflowed"), want)
same(step("combine --op multiply --with 2", x, says="2 .*overflowed"), want)
same(step("normalize --matrix 2", x, says="2 .*overflowed").reshape(1, 4), want)
same(step("combine --op multiply --with 1", x), x)
same(step("normalize --std 0.5 --clamp -9,9", x), want.clip(-9, 9))
EOF
}

@test "a likely mistake gets one hint, only on a terminal, and never fails" {
  check <<<'photo("a.png", 4, 4), photo("b.png", 4, 4, "RGBA")'
  hints() { on_terminal 200 "halfpix $* --strict a.png b.png -o out/" | grep -o 'halfpix: hint: .*' || :; }
  [[ $(hints normalize --mean 123,116,103 | grep -c -e '--mean looks meant for 0 to 255') == 1 ]]
  [[ $(hints pad --pad 1,1,1,1 --value 114) == *114/255* ]]
  [[ $(hints resize --scale 2 --ignore 255) == *255/255* ]]
  [[ $(hints normalize --mean 0.5 --std 0.2 -f png) == *clipped* ]]
  [[ $(hints combine --op multiply --with 255 'then' normalize --mean 128 --std 64 -f png) == *clipped* ]]
  [[ -z $(hints normalize --mean 0.5 --std 0.5 'then' normalize --mean -1 --std 2 -f png) ]]
  [[ $(hints flip --background 255) == *'white is 1'* ]]
  [[ -z $(hints normalize --mean 123 -q) ]]
  [[ -z $(hints normalize --mean 123 --unscaled) ]]
  [[ -z $(hints pad --pad 1,1,1,1 --value 114/255) ]]
  [[ -z $(hints normalize --mean 0.5 --std 0.2) ]]
  run -0 halfpix normalize --mean 123 --strict a.png -o a.npy
  [[ -z $output ]]
}

@test "a fill past the limit on samples is refused by that limit" {
  fails 1 'limit of 2\^40 samples' halfpix fill --shape 4194304,1024,1024 --value 0 -o out.npy
  [[ ! -e out.npy ]]
}

@test "a column turned into a row is the same as resizing one axis and then the other" {
  check <<'EOF'
x = noise(20000, 1)
same(step("resize --size 20000x1", x), step("resize --size 1x1 then resize --size 20000x1", x))
same(step("resize --size 1x20000", x.T), step("resize --size 1x1 then resize --size 1x20000", x.T))
EOF
}
