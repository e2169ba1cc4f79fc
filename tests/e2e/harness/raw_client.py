"""A client of the debugger that is written from docs/debug-protocol.md alone, and can send any bytes."""

import ctypes
import json
import uuid
from pathlib import Path

from harness.command import Json
from harness.processes import TIME_LIMIT

ROUTER, SEND_MORE = 6, 2
LINGER, RECEIVE_TIMEOUT, CURVE_SERVER, CURVE_SECRET_KEY = 17, 27, 47, 49
Z85_KEY_SIZE = 41
LONGEST_PACKET = 1 << 20


def own_network() -> str:
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return f"{boot}/{Path('/proc/self/ns/net').stat().st_ino}"


class RawClient:
    """It listens on a Unix socket, invites the job of a run directory, and answers its knock."""

    def __init__(self, run: Path) -> None:
        self._zmq = ctypes.CDLL("libzmq.so.5")
        self._zmq.zmq_ctx_new.restype = self._zmq.zmq_socket.restype = ctypes.c_void_p
        self._context = ctypes.c_void_p(self._zmq.zmq_ctx_new())
        self._socket = ctypes.c_void_p(self._zmq.zmq_socket(self._context, ROUTER))
        public, secret = (ctypes.create_string_buffer(Z85_KEY_SIZE) for _ in range(2))
        self._zmq.zmq_curve_keypair(public, secret)
        for option, number in ((LINGER, 0), (RECEIVE_TIMEOUT, int(TIME_LIMIT * 1000)), (CURVE_SERVER, 1)):
            self._set(option, bytes(ctypes.c_int(number)))
        self._set(CURVE_SECRET_KEY, secret.raw)
        name = f"parlens-test-{uuid.uuid4()}"
        assert self._zmq.zmq_bind(self._socket, f"ipc://@{name}".encode()) == 0
        draft = run / "draft"
        draft.touch(0o600)
        card = {"format": 1, "key": secret.value.decode(), "socket": name, "network": own_network()}
        draft.write_text(json.dumps(card))
        draft.rename(run / "invitation.test")
        self._root = self._receive_frame()
        self._receive_frame()
        self.send(b"")

    def send(self, frame: bytes) -> None:
        self._zmq.zmq_send(self._socket, self._root, ctypes.c_size_t(len(self._root)), SEND_MORE)
        self._zmq.zmq_send(self._socket, frame, ctypes.c_size_t(len(frame)), 0)

    def receive(self, kind: str) -> Json:
        """The next packet of this type."""
        while True:
            self._receive_frame()
            packet: Json = json.loads(self._receive_frame())
            if packet["type"] == kind:
                return packet

    def close(self) -> None:
        self._zmq.zmq_close(self._socket)
        self._zmq.zmq_ctx_term(self._context)

    def _set(self, option: int, value: bytes) -> None:
        assert self._zmq.zmq_setsockopt(self._socket, option, value, ctypes.c_size_t(len(value))) == 0

    def _receive_frame(self) -> bytes:
        room = ctypes.create_string_buffer(LONGEST_PACKET)
        size = self._zmq.zmq_recv(self._socket, room, ctypes.c_size_t(LONGEST_PACKET), 0)
        assert size >= 0, "nothing came"
        return room.raw[:size]
