"""A remote shell for test hosts, quicker than ssh. Like ssh, it passes on streams and a status, but no
environment, and the command is no descendant of its caller.

    remote_shell.py serve FOLDER                          as the first process of a host
    remote_shell.py run FOLDER [-OPTION...] HOST WORD...
"""

import itertools
import os
import select
import signal
import socket
import sys

STREAMS = [0, 1, 2]
LONGEST_COMMAND = 1 << 17
CONNECTION_LOST = 255
KILLED_BY_SIGNAL = 128


def run_session(connection: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    command, streams, _, _ = socket.recv_fds(connection, LONGEST_COMMAND, len(STREAMS))
    moves = [(os.POSIX_SPAWN_DUP2, *pair) for pair in zip(streams, STREAMS, strict=True)]
    for stream in streams:
        os.set_inheritable(stream, False)
    child = os.posix_spawn(
        "/bin/sh",
        [b"sh", b"-c", command],
        os.environ,
        file_actions=moves,
        setsid=True,
        setsigdef=[signal.SIGPIPE, signal.SIGXFSZ],
    )
    for stream in streams:
        os.close(stream)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    connection.send(bytes([status if status >= 0 else KILLED_BY_SIGNAL - status]))


def serve(folder: str) -> None:
    # This also reaps the host's orphans.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    os.chdir(folder)
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(f"{socket.gethostname()}.socket")
    listener.listen()
    os.chdir(os.environ["HOME"])
    print("booted", flush=True)
    # The host goes down with the test, which holds its input open.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            if os.fork() == 0:
                try:
                    run_session(connection)
                finally:
                    os._exit(0)


def run(folder: str, arguments: list[str]) -> int:
    host, *words = itertools.dropwhile(lambda word: word.startswith("-"), arguments)
    os.chdir(folder)
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
        try:
            connection.connect(f"{socket.getfqdn(host)}.socket")
            socket.send_fds(connection, [os.fsencode(" ".join(words))], STREAMS)
            answer = connection.recv(1)
        except OSError:
            answer = b""
    if not answer:
        print(f"rsh: no connection to {host}", file=sys.stderr)
    return answer[0] if answer else CONNECTION_LOST


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve(sys.argv[2])
    else:
        sys.exit(run(sys.argv[2], sys.argv[3:]))
