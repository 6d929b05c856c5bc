"""Holds an analysis's sentences against its table of findings."""

import json
import re

# Not the digits of a name, such as m01, resnet-50, ant:3 or η².
NUMBER = re.compile(r"(?<![\w.:-])-?\d[\d,]*(?:\.\d+)?%?(?![\w:])")
FIXED = re.compile(r"95% interval|p < 0\.001|\(20\d\d\)|`[^`]*`|^.* is not given: .*$", re.M)


def is_worded_from(text, numbers):
    digits = text.rstrip("%,").replace(",", "")
    scale = 100 if text.endswith("%") else 1
    rounding = 0.5001 * 10 ** -len(digits.partition(".")[2])
    return any(abs(scale * number - float(digits)) <= rounding for number in numbers)


def check_findings(dimscope, *words):
    """Runs `analyze WORDS`, and returns its findings by measure once each stated number is among them."""
    done = dimscope("analyze", *words, "--table", "findings", "--format", "json")
    rows = json.loads(done.stdout)
    assert rows and list(rows[0]) == ["measure", "value", "low", "high", "p", "chance"]
    assert len({row["measure"] for row in rows}) == len(rows)

    numbers = [value for row in rows for value in list(row.values())[1:] if value is not None]
    # The stored result prints its sentences with no progress among them.
    sentences = dimscope("analyze", *words, "--table", "findings").stderr
    for text in NUMBER.findall(FIXED.sub("", sentences)):
        assert is_worded_from(text, numbers), f"{text} is in no finding:\n{sentences}"
    return {row["measure"]: row for row in rows}
