"""Prints a document's examples as one shell script. Arguments: man, help or markdown; the file."""

import re
import sys
from pathlib import Path

ROFF = {"e": "\\", "&": "", "-": "-", "(aq": "'", "(dq": '"', "(ga": "`", "(ti": "~", "(ha": "^"}
DISPLAY = r'^(\.\\" not run: [^\n]+\n)?(?:\.Bd -literal[^\n]*\n(.*?)^\.Ed$|\.Dl ([^\n]*))'


def man(text):
    for excuse, block, line in re.findall(DISPLAY, text, re.M | re.S):
        if not excuse:
            yield re.sub(r"\\(\(..|.)", lambda escape: ROFF[escape[1]], block or line)


def help_page(text):
    yield text.partition("Example:\n")[2]


def markdown(text):
    for block in re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S):
        if not re.search(r"^(scripts/|make |sudo )", block, re.M):
            yield block


reader = {"man": man, "help": help_page, "markdown": markdown}[sys.argv[1]]
print("\n".join(reader(Path(sys.argv[2]).read_text())))
