"""Decodes what is sent to a terminal, from the protocols' descriptions and with none of dimscope's code."""

import base64
import io
import re
import unicodedata

import numpy as np
from PIL import Image

SEQUENCE = re.compile(
    r"\033\[(?P<numbers>[0-?]*)[ -/]*(?P<final>[@-~])"
    r"|\033(?P<kind>[]_P])(?P<body>[^\033\a]*)(?:\033\\|\a)"
    r"|\033[ -/]*[0-~]"
    r"|(?P<character>[^\033])"
)
PLACEHOLDER = "\U0010eeee"
# The first of kitty's rowcolumn-diacritics.txt.
DIACRITICS = (
    "\u0305\u030d\u030e\u0310\u0312\u033d\u033e\u033f\u0346\u034a\u034b\u034c\u0350\u0351\u0352\u0357"
    "\u035b\u0363\u0364\u0365\u0366\u0367\u0368\u0369\u036a\u036b\u036c\u036d\u036e\u036f\u0483\u0484"
)
CUBE = [0, 95, 135, 175, 215, 255]


def xterm_colour(index):
    if index >= 232:
        return (8 + 10 * (index - 232),) * 3
    return tuple(CUBE[(index - 16) // step % 6] for step in (36, 6, 1))


def open_picture(text):
    with Image.open(io.BytesIO(base64.b64decode(text, validate=True))) as picture:
        return np.asarray(picture.convert("RGB")), picture.format


def decode_sixel(body):
    """Pixels that are left unpainted are -1."""
    header = re.match(r'0;1q"1;1;(\d+);(\d+)', body)
    width, height = int(header[1]), int(header[2])
    picture = np.full((height + 6, width, 3), -1.0)
    palette, colour, x, y = {}, None, 0, 0
    token = r"#(\d+)(?:;2;(\d+);(\d+);(\d+))?|(?:!(\d+))?([?-~])|([$-])"
    assert not re.sub(token, "", body[header.end() :])
    for number, red, green, blue, repeat, sixel, move in re.findall(token, body[header.end() :]):
        if red:
            palette[number] = [int(percent) * 2.55 for percent in (red, green, blue)]
        if number:
            colour = palette[number]
        elif move:
            x, y = 0, y + 6 * (move == "-")
        else:
            count = int(repeat or 1)
            for bit in range(6):
                if (ord(sixel) - 63) >> bit & 1:
                    picture[y + bit, x : x + count] = colour
            x += count
    assert len(palette) <= 256
    return picture[:height]


class Terminal:
    """Follows enough of the cursor and the colours to tell where each picture went."""

    def __init__(self, sent):
        self.row = self.column = 0
        self.inks = {3: None, 4: None}
        self.cells = {}  # (row, column): [text, foreground, background]
        self.floating = []  # (row, column, options, pixels), of those drawn at the cursor
        self.uploads, self.deleted, self.chunks = {}, set(), []
        self.feed(sent)

    def feed(self, sent):
        for match in SEQUENCE.finditer(sent.decode()):
            if match["final"] == "H":
                self.row, self.column = (int(n or 1) - 1 for n in f"{match['numbers']};".split(";")[:2])
            elif match["final"] == "m" and ">" not in match["numbers"]:
                self.set_inks([int(n or 0) for n in re.split("[;:]", match["numbers"])])
            elif match["kind"]:
                {"_": self.kitty, "]": self.iterm, "P": self.sixel}[match["kind"]](match["body"])
            elif match["character"]:
                self.put(match["character"])

    def set_inks(self, numbers):
        while numbers:
            layer, code = divmod(numbers.pop(0), 10)
            if (layer, code) == (0, 0):
                self.inks = {3: None, 4: None}
            elif layer in self.inks and code == 8:
                is_index = numbers.pop(0) == 5
                self.inks[layer] = numbers.pop(0) if is_index else tuple(numbers.pop(0) for _ in "rgb")
            elif layer in self.inks:
                self.inks[layer] = None

    def put(self, character):
        if unicodedata.combining(character):
            self.cells[self.row, self.column - 1][0] += character
        elif character >= " ":
            self.cells[self.row, self.column] = [character, self.inks[3], self.inks[4]]
            self.column += 1

    def kitty(self, body):
        keys, _, payload = body.removeprefix("G").partition(";")
        options = dict(pair.split("=") for pair in keys.split(","))
        assert options["q"] == "2", "an answer would arrive as keys"
        if options.get("a") == "d":
            self.deleted.add(int(options["i"]))
            return
        assert len(payload) <= 4096 and len(payload) % 4 == 0
        self.chunks.append((options, payload))
        if options["m"] == "0":
            first = self.chunks[0][0]
            pixels, kind = open_picture("".join(payload for _, payload in self.chunks))
            assert (first["a"], first["f"], kind) == ("T", "100", "PNG")
            if first.get("U") == "1":
                self.uploads[int(first["i"])] = (int(first["r"]), int(first["c"]), len(self.chunks), pixels)
            else:
                self.floating.append((self.row, self.column, first, pixels))
            self.deleted.discard(int(first["i"]))
            self.chunks = []

    def iterm(self, body):
        if body.startswith("1337;File="):
            keys, payload = body.removeprefix("1337;File=").split(":")
            options = dict(pair.split("=") for pair in keys.split(";"))
            assert int(options["size"]) == len(base64.b64decode(payload))
            self.floating.append((self.row, self.column, options, open_picture(payload)[0]))

    def sixel(self, body):
        if re.match(r"[\d;]*q", body):
            self.floating.append((self.row, self.column, {}, decode_sixel(body)))

    def placeholders(self):
        """By image id: each cell's place on the screen, and the row and column that it stands for."""
        placed = {}
        for place, (text, number, _) in sorted(self.cells.items()):
            if text[0] == PLACEHOLDER:
                placed.setdefault(number, {})[place] = tuple(DIACRITICS.index(mark) for mark in text[1:])
        return placed

    def half_blocks(self, size):
        """Two pixels for each cell; black where no background was set."""
        pixels = np.zeros((2 * size[1], size[0], 3))
        for (row, column), (text, fore, back) in self.cells.items():
            if back is not None and text in " ▀" and row < size[1] and column < size[0]:
                halves = [fore if text == "▀" else back, back]
                pixels[2 * row : 2 * row + 2, column] = [
                    xterm_colour(ink) if isinstance(ink, int) else ink for ink in halves
                ]
        return pixels
