"""A terminal for a command, with just enough of a screen to see what a person would."""

import codecs
import fcntl
import os
import re
import select
import struct
import termios

from harness.processes import Argument, Shell, becomes_true

ROWS = 24
COLUMNS = 60
CHUNK_BYTES = 65536
PIECE = re.compile(r"\x1b\[([0-9;?]*)([@-~])|(.)", re.DOTALL)


def render(stream: str) -> list[str]:
    """The rows that a terminal shows after this stream, with those that have scrolled away."""
    rows: list[list[str]] = [[]]
    row = column = 0
    for parameter, action, character in PIECE.findall(stream):
        count = int(parameter) if parameter.isdigit() else 1
        is_shown = character >= " "
        if is_shown and column >= COLUMNS:
            row, column = row + 1, 0
        row += {"A": -count, "B": count, "\n": 1}.get(action or character * (not is_shown), 0)
        moves = {"C": column + count, "D": column - count, "G": count - 1, "\r": 0, "\b": column - 1}
        column = moves.get(action or character * (not is_shown), column)
        rows.extend([] for _ in range(row + 1 - len(rows)))
        cells = rows[row]
        cells.extend(" " * (column - len(cells)))
        if is_shown:
            cells[column : column + 1] = character
            column += 1
        elif action in ("J", "K"):
            del cells[column:]
            del rows[row + 1 if action == "J" else len(rows) :]
        elif action == "P":
            del cells[column : column + count]
        elif action == "@":
            cells[column:column] = " " * count
    return ["".join(cells).rstrip() for cells in rows]


class Terminal:
    def __init__(self, shell: Shell, *command: Argument) -> None:
        self._keyboard, self._line = os.openpty()
        fcntl.ioctl(self._line, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._stream = ""
        # The leader of a session gets the first terminal that it opens as its own.
        self.process = shell.start("sh", "-c", 'exec "$@" <"$0" >"$0" 2>&1', os.ttyname(self._line), *command)

    @property
    def rows(self) -> list[str]:
        while select.select([self._keyboard], [], [], 0)[0]:
            self._stream += self._decoder.decode(os.read(self._keyboard, CHUNK_BYTES))
        return render(self._stream)

    @property
    def text(self) -> str:
        """The rows, with those that wrapped joined again."""
        return "".join(row if len(row) == COLUMNS else row + "\n" for row in self.rows)

    @property
    def is_in_usual_mode(self) -> bool:
        wanted = termios.ECHO | termios.ICANON
        return bool(termios.tcgetattr(self._line)[3] & wanted == wanted)

    def type(self, keys: str) -> None:
        os.write(self._keyboard, keys.encode())

    def await_text(self, text: str, count: int = 1) -> None:
        becomes_true(lambda: self.text.count(text) >= count or not self.process.running)
        assert self.text.count(text) >= count, self.text

    def await_last_line(self, line: str) -> None:
        def is_last() -> bool:
            return self.text.splitlines()[-1:] == [line.rstrip()]

        becomes_true(lambda: is_last() or not self.process.running)
        assert is_last(), self.text

    def wait(self) -> int:
        becomes_true(lambda: bool(self.rows) and not self.process.running)
        return self.process.wait().status

    def close(self) -> None:
        os.close(self._keyboard)
        os.close(self._line)
