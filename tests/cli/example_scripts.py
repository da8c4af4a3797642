"""Finds the examples in the text of a man page, of a page of the help, or of Markdown."""

import re

ROFF = {"e": "\\", "&": "", "-": "-", "(aq": "'", "(dq": '"', "(ga": "`", "(ti": "~", "(ha": "^"}
DISPLAY = r'^(\.\\" not run: [^\n]+\n)?(?:\.Bd -literal[^\n]*\n(.*?)^\.Ed$|\.Dl ([^\n]*))'


def roff_text(roff):
    return re.sub(r"\\(\(..|.)", lambda escape: ROFF[escape[1]], roff)


def in_man(text):
    displays = re.findall(DISPLAY, text, re.M | re.S)
    return [roff_text(block or line) for excuse, block, line in displays if not excuse]


def in_help(text):
    return [text.partition("Example:\n")[2]]


def code_blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def in_markdown(text):
    builds = re.compile(r"^(scripts/|make |sudo )", re.M)
    return [block for block in code_blocks(text, "sh") if not builds.search(block)]
