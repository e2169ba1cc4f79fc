"""Small, read-only and private file systems, in a mount namespace that only one test sees."""

import errno
import os
from pathlib import Path

from harness.processes import Shell

PAGE = bytes(4096)


class Mounts:
    """Moves the shell's later commands into a new mount namespace, and a user namespace unless root."""

    def __init__(self, shell: Shell) -> None:
        is_root = os.geteuid() == 0
        become_root = [] if is_root else ["--map-root-user"]
        join_user = [] if is_root else ["--user", "--preserve-credentials"]
        keeper = shell.start("unshare", "--mount", *become_root, "sh", "-c", "echo entered; exec cat")
        keeper.await_text("entered")
        self._shell = shell
        self._root = Path(f"/proc/{keeper.pid}/root")
        # The folder is entered from inside, or relative paths would miss the new mounts.
        enter = ["nsenter", f"--target={keeper.pid}", "--mount", *join_user]
        shell.prefix = [*enter, "env", f"--chdir={shell.folder}"]

    def tmpfs(self, folder: str, options: str = "rw") -> Path:
        """Mount an empty file system on `folder`. Returns the path at which the test itself can see it."""
        target = self._shell.folder / folder
        target.mkdir(exist_ok=True)
        self._shell.output("mount", "-t", "tmpfs", "-o", options, "tmpfs", target)
        return self._root / target.relative_to("/")


def fill(disk: Path) -> None:
    with (disk / "filler").open("wb", buffering=0) as filler:
        try:
            while True:
                filler.write(PAGE)
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
