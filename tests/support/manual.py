"""The lists of cures in docs/findings.md, which come from data/cures.tsv."""

import re
import textwrap

from support.report import REPOSITORY
from support.tables import rows

MANUAL = REPOSITORY / "docs/findings.md"


def without_values(text):
    """Of each set of choices in brackets, the first that needs no value."""
    return re.sub(
        r"\[(.*?)\]", lambda m: next((c for c in m[1].split("|") if "{" not in c), ""), text
    )


def item(row):
    text = without_values(row["text"])
    command = "" if row["command"] == "-" else f": `{row['command']}`"
    sentence = f"{text[0].upper()}{text[1:]}{command}."
    return textwrap.fill(
        sentence, 110, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
    )


def with_cures(manual):
    def section(match):
        items = [item(row) for row in rows("cures") if match[2] in row["codes"].split()]
        body = match[1].partition("What to do:")[0]
        return body + ("What to do:\n\n" + "\n".join(items) + "\n\n" if items else "")

    return re.sub(r"(?ms)(^### `(.*?)`\n.*?)(?=^#)", section, manual)


if __name__ == "__main__":
    MANUAL.write_text(with_cures(MANUAL.read_text()))
