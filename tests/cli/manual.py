"""Reads the options that the tables, the help and the man pages each state."""

import re
import subprocess
from collections import namedtuple

from commands import HALFPIX, ROOT

MAN = ROOT / "man"


def printed(*command):
    return subprocess.check_output(command, text=True)


ROWS = [row.split("@") for row in printed(HALFPIX.parent / "completions/table").splitlines()]
VERBS = [row[1] for row in ROWS if not row[0]]
Option = namedtuple("Option", "value choices help")
# By verb, and by option as it is typed.
OPTIONS = {
    verb: {row[1]: Option(row[2], row[3].split(), row[4]) for row in ROWS if row[0] == verb}
    for verb in VERBS
}
COMMON = OPTIONS["convert-fp32"]  # which has none of its own


def topics():
    """The commands and the groups of options that the help's overview names."""
    found = []
    lists = r"^  ([a-z0-9-]+)  |^More.* help (.*)|^Other commands: (.*)"
    for names in re.findall(lists, printed(HALFPIX, "help"), re.M):
        found += re.split(r"\||, ", "".join(names))
    return found


TOPICS = topics()


def without_common(options):
    return {word: value for word, value in options.items() if word not in COMMON}


def help_entries(topic):
    """The text of each option on a page of the help, or None where it is only named."""
    entry = r"^  (?:(-\w), )?(--[\w-]+)(.*(?:\n {8}.*)*)"
    page = printed("halfpix", "help", topic)
    named = "".join(re.findall(r"^  Also, in the manual:(.*(?:\n {8}.*)*)", page, re.M)).split()
    found = re.findall(entry, page, re.M)
    return dict.fromkeys(named) | {word: text for *words, text in found for word in words if word}


def flags(roff):
    """Fl applies to each word after a comma too, up to the next macro."""
    lists = re.findall(r"[. ]Fl ([\w-]+(?: , [a-z0-9-]+)*)", roff.replace("\\-", "-"))
    return ["-" + name for names in lists for name in names.split(" , ")]


def man_entries(name):
    """The text of each option that heads an item of a man page."""
    items = re.split(r"^(?=\.It Fl|\.S[hs] )", (MAN / name).read_text(), flags=re.M)
    heads = {item.partition("\n")[0]: item for item in items if item.startswith(".It Fl")}
    return {word: item for head, item in heads.items() for word in flags(head)}


def agree(where, entries, options):
    assert entries.keys() == options.keys(), (where, entries.keys() ^ options.keys())
    for word, option in options.items():
        if entries[word] is None:
            continue
        default = re.findall(r"default ([\w^]+)", option.help.replace("the input's", ""))
        missing = {*option.choices, *default} - set(re.findall(r"[\w^-]+", entries[word]))
        assert not missing, (where, word, missing)


def agree_with_man(where, entries, options):
    """An item's markup also tells whether there is a value, and of choices that do not exist."""
    agree(where, entries, options)
    for word, option in options.items():
        assert bool(re.match(r".* (Ar|Cm) ", entries[word])) == bool(option.value), (where, word)
        lists = re.findall(r"^\.It (?:.* )?Cm (.*?)(?: Ta .*)?$", entries[word], re.M)
        listed = set(re.findall(r"[\w-]+", " ".join(lists)))
        assert not option.choices or listed <= set(option.choices), (where, word, listed)
