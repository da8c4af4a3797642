"""The help, and its agreement with the option tables and the man pages."""

import re
import subprocess

from commands import ROOT, fails, halfpix
from example_scripts import roff_text
from manual import (
    COMMON,
    MAN,
    OPTIONS,
    TOPICS,
    VERBS,
    agree,
    agree_with_man,
    flags,
    help_entries,
    man_entries,
    printed,
    without_common,
)


def test_each_page_of_the_help_fits_24_lines_of_80_columns_and_ends_with_an_example():
    for topic in "", *TOPICS:
        lines = halfpix(f"help {topic}").splitlines()
        assert len(lines) <= 24 and max(map(len, lines)) <= 80, topic
        assert lines[-2] == "Example:" and lines[-1].startswith("  halfpix "), topic


def test_help_and_h_give_the_page_of_the_step_before_them_on_standard_output():
    for command, topic in {
        "--help": "",
        "-h": "",
        "--help batch": "batch",
        "resize --help": "resize",
        "resize --short 9 then crop in.png -h": "crop",
    }.items():
        assert halfpix(command) == halfpix(f"help {topic}")
    assert halfpix("help crop").startswith("Usage: halfpix crop ")
    assert re.fullmatch(r"halfpix \d+\.\d+\.\d+\n", halfpix("--version"))
    fails(2, "one command or topic", "help pad crop")


def test_the_help_lists_the_verbs_options_and_choices_of_the_tables_and_no_others():
    assert [topic for topic in TOPICS if topic in VERBS] == list(VERBS)
    groups = {}
    for topic in set(TOPICS) - set(VERBS):
        groups |= help_entries(topic)
    agree("the help's topics", groups | {"-h": "", "--help": ""}, COMMON)
    for verb in VERBS:
        agree(f"help {verb}", without_common(help_entries(verb)), without_common(OPTIONS[verb]))


def test_the_man_pages_list_the_verbs_options_and_choices_of_the_tables_and_no_others():
    common = man_entries("halfpix.1") | man_entries("halfpix-batch.7")
    del common["--version"]
    agree_with_man("halfpix(1) and halfpix-batch(7)", common, COMMON)
    for verb in VERBS:
        entries = man_entries(f"halfpix-{verb}.1")
        agree_with_man(f"halfpix-{verb}(1)", without_common(entries), without_common(OPTIONS[verb]))
        if verb in ("info", "compare"):  # which take only some of the common options
            assert {*entries, "-h", "--help"} == OPTIONS[verb].keys(), verb
        assert f".It Cm {verb}\n" in (MAN / "halfpix.1").read_text(), verb
        assert "exit status" in (MAN / f"halfpix-{verb}.1").read_text().lower(), verb
    pages = {f"halfpix-{name}" for name in [*VERBS, "slurm-array"]}
    assert {page.stem for page in MAN.glob("*-*.1")} == pages
    for topic in set(TOPICS) - set(VERBS):
        assert f".It Cm {topic}\n" in (MAN / "halfpix-help.1").read_text(), topic


def test_the_page_of_halfpix_slurm_array_lists_the_options_of_its_help():
    entries = re.findall(
        r"^  (?:(-\w), )?(--\w+)", printed(ROOT / "slurm/halfpix-slurm-array", "-h"), re.M
    )
    assert man_entries("halfpix-slurm-array.1").keys() == {
        word for pair in entries for word in pair if word
    }


def test_halfpix_3_has_the_headers_functions_constants_and_fields_and_a_chains_options():
    page = (MAN / "halfpix.3").read_text()
    sections = dict(re.findall(r"^\.Sh ([^\n]+)\n(.*?)(?=^\.Sh |\Z)", page, re.M | re.S))
    header = re.sub(r"/\*.*?\*/", "", (ROOT / "lib/api/halfpix.h").read_text(), flags=re.S)

    def tokens(code):
        return re.findall(r"\w+|\S", code)

    declaration = r"^(\w[\w *]*?)(halfpix_\w+)\((.*?)\);"
    declared = {
        name: tokens(f"{result} ({parameters})")
        for result, name, parameters in re.findall(declaration, header, re.M | re.S)
    }
    listed = {
        name: tokens(
            f"{result} ({', '.join(re.findall(r'.Fa (.*)', parameters))})".replace('"', "")
        )
        for result, name, parameters in re.findall(
            r"\.Ft (.*)\n\.Fo (\w+)\n((?:\.Fa .*\n)+)", sections["SYNOPSIS"]
        )
    }
    assert "halfpix_run" in declared and listed == declared
    assert re.findall(r"Nm (\w+)", sections["NAME"]) == ["halfpix", *declared]
    assert set(re.findall(r"Fn (halfpix_\w+)", sections["DESCRIPTION"])) == declared.keys()

    constants = set(re.findall(r"(HALFPIX_\w+) =", header))
    assert set(re.findall(r"Dv (HALFPIX_\w+)", page)) == constants
    for members in re.findall(r"^typedef struct \{(.*?)^\}", header, re.M | re.S):
        assert set(re.findall(r"(\w+)[,;]", members)) <= set(
            tokens(" ".join(re.findall(r"Va (\S+)", page)))
        )

    shared = re.findall(r'_\w+\] = \{"([\w-]+)"', (ROOT / "lib/steps/shared_options.c").read_text())
    added, _, excepted = page.partition("A chain takes")[2].partition(".Pp")[0].partition("except")
    groups = re.search(r"^\.Ss Input.*^\.Ss Running", (MAN / "halfpix.1").read_text(), re.M | re.S)
    heads = "\n".join(re.findall(r"^\.It Fl.*", groups[0], re.M))
    taken = {word for word in flags(heads) + flags(added) if word.startswith("--")}
    assert taken - set(flags(excepted)) == {f"--{name}" for name in shared}


def test_the_example_of_halfpix_3_compiles():
    examples = (MAN / "halfpix.3").read_text().partition(".Sh EXAMPLES")[2]
    program = roff_text(re.search(r"^\.Bd.*?\n(.*?)^\.Ed", examples, re.M | re.S)[1])
    options = "-fsyntax-only", "-Wall", "-Werror", "-I", ROOT / "lib/api"
    subprocess.run(["cc", *options, "-xc", "-"], input=program, text=True, check=True)


def test_the_man_pages_mention_no_option_or_page_that_does_not_exist():
    known = {word for options in OPTIONS.values() for word in options} | {"--version", "--"}
    known |= man_entries("halfpix-slurm-array.1").keys()
    for page in MAN.iterdir():
        text = page.read_text()
        assert set(flags(text)) <= known, (page, set(flags(text)) - known)
        for name, section in re.findall(r"Xr (halfpix\S*) (\d)", text):
            assert (MAN / f"{name}.{section}").exists(), (page, name)


def test_halfpix_1_lists_every_page_and_every_variable_that_the_program_reads():
    lines = (MAN / "halfpix.1").read_text().splitlines()
    for page in *MAN.glob("halfpix-*"), MAN / "halfpix.3":
        assert any(line.startswith(f".Xr {page.stem} {page.suffix[1:]}") for line in lines), page
    sources = [
        path.read_text() for part in ("cmd", "lib") for path in (ROOT / part).rglob("*.[ch]*")
    ]
    variables = re.findall(r'getenv\("(\w+)', "".join(sources))
    assert variables
    for variable in variables:
        assert f".It Ev {variable}" in lines
