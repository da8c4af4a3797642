#!/usr/bin/env bats
# The help, and its agreement with the option tables and the man pages.
load common

# Runs the Python on standard input with the names of manual.py.
check_manual() {
  TOPICS=$(help_topics) py "$(cat "$BATS_TEST_DIRNAME/manual.py" -)"
}

@test "each page of the help fits 24 lines of 80 columns, and ends with an example" {
  for topic in "" $(help_topics); do
    echo "== $topic"
    run -0 --keep-empty-lines halfpix help ${topic:+"$topic"}
    mapfile -t page <<<"${output%$'\n'}"
    ((${#page[@]} <= 24 && $(wc -L <<<"$output") <= 80))
    [[ ${page[-2]} == Example: && ${page[-1]} == '  halfpix '* ]]
  done
}

@test "--help and -h give the page of the step before them, on standard output" {
  diff <(halfpix --help) <(halfpix help)
  diff <(halfpix -h) <(halfpix help)
  diff <(halfpix --help batch) <(halfpix help batch)
  diff <(halfpix resize --help) <(halfpix help resize)
  diff <(halfpix resize --short 9 'then' crop in.png -h) <(halfpix help crop)
  [[ $(halfpix help crop) == 'Usage: halfpix crop '* ]]
  [[ $(halfpix --version) =~ ^halfpix\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
  fails 2 'one command or topic' halfpix help pad crop
}

@test "the help lists the verbs, options and choices of the tables, and no others" {
  check_manual <<'EOF'
assert [topic for topic in TOPICS if topic in VERBS] == list(VERBS)
groups = {}
for topic in set(TOPICS) - set(VERBS):
    groups |= help_entries(topic)
agree("the help's topics", groups | {"-h": "", "--help": ""}, COMMON)
for verb in VERBS:
    agree(f"help {verb}", without_common(help_entries(verb)), without_common(OPTIONS[verb]))
EOF
}

@test "the man pages list the verbs, options and choices of the tables, and no others" {
  check_manual <<'EOF'
common = man_entries("halfpix.1") | man_entries("halfpix-batch.7")
del common["--version"]
agree_with_man("halfpix(1) and halfpix-batch(7)", common, COMMON)
for verb in VERBS:
    entries = man_entries(f"halfpix-{verb}.1")
    agree_with_man(f"halfpix-{verb}(1)", without_common(entries), without_common(OPTIONS[verb]))
    if verb in ("info", "compare"):  # which take only some of the common options
        assert {*entries, "-h", "--help"} == OPTIONS[verb].keys(), verb
    assert f".It Cm {verb}\n" in (MAN / "halfpix.1").read_text(), verb
    assert ".Sh EXIT STATUS" in (MAN / f"halfpix-{verb}.1").read_text(), verb
pages = {f"halfpix-{name}" for name in [*VERBS, "slurm-array"]}
assert {page.stem for page in MAN.glob("*-*.1")} == pages
for topic in set(TOPICS) - set(VERBS):
    assert f".It Cm {topic}\n" in (MAN / "halfpix-help.1").read_text(), topic
EOF
}

@test "the page of halfpix-slurm-array lists the options of its help" {
  check_manual <<'EOF'
entries = re.findall(r"^  (?:(-\w), )?(--\w+)", printed(MAN.parent / "slurm/halfpix-slurm-array", "-h"), re.M)
assert man_entries("halfpix-slurm-array.1").keys() == {word for pair in entries for word in pair if word}
EOF
}

@test "halfpix(3) has the header's functions, constants and fields, and a chain's options" {
  check_manual <<'EOF'
page = (MAN / "halfpix.3").read_text()
sections = dict(re.findall(r"^\.Sh ([^\n]+)\n(.*?)(?=^\.Sh |\Z)", page, re.M | re.S))
header = re.sub(r"/\*.*?\*/", "", (MAN.parent / "lib/api/halfpix.h").read_text(), flags=re.S)

def tokens(code):
    return re.findall(r"\w+|\S", code)

declared = {
    name: tokens(f"{result} ({parameters})")
    for result, name, parameters in re.findall(r"^(\w[\w *]*?)(halfpix_\w+)\((.*?)\);", header, re.M | re.S)
}
listed = {
    name: tokens(f"{result} ({', '.join(re.findall(r'.Fa (.*)', parameters))})".replace('"', ""))
    for result, name, parameters in re.findall(r"\.Ft (.*)\n\.Fo (\w+)\n((?:\.Fa .*\n)+)", sections["SYNOPSIS"])
}
assert "halfpix_run" in declared and listed == declared
assert re.findall(r"Nm (\w+)", sections["NAME"]) == ["halfpix", *declared]
assert set(re.findall(r"Fn (halfpix_\w+)", sections["DESCRIPTION"])) == declared.keys()

constants = set(re.findall(r"(HALFPIX_\w+) =", header))
assert set(re.findall(r"Dv (HALFPIX_\w+)", page)) == constants
for members in re.findall(r"^typedef struct \{(.*?)^\}", header, re.M | re.S):
    assert set(re.findall(r"(\w+)[,;]", members)) <= set(tokens(" ".join(re.findall(r"Va (\S+)", page))))

shared = re.findall(r'_\w+\] = \{"([\w-]+)"', (MAN.parent / "lib/steps/shared_options.c").read_text())
taken = page.partition("A chain takes")[2].partition(".Pp")[0]
assert shared and flags(taken) == [f"--{name}" for name in shared]
EOF
}

@test "the example of halfpix(3) is examples/preprocess.c" {
  diff "$ROOT/examples/preprocess.c" <(sed -e '1,/^\.Sh EXAMPLES/d' "$ROOT/man/halfpix.3" |
    sed -e '1,/^\.Bd/d' -e '/^\.Ed/,$d' -e "s/\\\\(aq/'/g" -e 's/\\-/-/g' -e 's/\\e/\\/g')
}

@test "the man pages mention no option or page that does not exist" {
  check_manual <<'EOF'
known = {word for options in OPTIONS.values() for word in options} | {"--version", "--"}
known |= man_entries("halfpix-slurm-array.1").keys()
for page in MAN.iterdir():
    text = page.read_text()
    assert set(flags(text)) <= known, (page, set(flags(text)) - known)
    for name, section in re.findall(r"Xr (halfpix\S*) (\d)", text):
        assert (MAN / f"{name}.{section}").exists(), (page, name)
EOF
}

@test "halfpix(1) lists every page, and every variable that the program reads" {
  for page in "$ROOT"/man/halfpix{-*,.3}; do
    name=${page##*/}
    grep -q "^.Xr ${name%.*} ${name##*.}" "$ROOT/man/halfpix.1"
  done
  mapfile -t variables < <(grep -rhoP 'getenv\("\K\w+' "$ROOT/cmd" "$ROOT/lib")
  ((${#variables[@]}))
  for variable in "${variables[@]}"; do
    grep -qx ".It Ev $variable" "$ROOT/man/halfpix.1"
  done
}
