# SPDX-License-Identifier: GPL-2.0-only
"""The host's end of the channel to guest/agent.c."""

import contextlib
import enum
import itertools
import socket
import struct
import threading
from dataclasses import dataclass
from signal import SIGTERM
from typing import Callable

from .cache import tail
from .errors import LabError

HEADER = struct.Struct("<III")
MAX_PAYLOAD = 120 * 1024
DEFAULT_TIMEOUT = 300.0


class Frame(enum.IntEnum):
    HELLO = 0
    STDOUT = 1
    STDERR = 2
    EXIT = 3
    RUN = 4
    SIGNAL = 5
    REQUEST = 6


# Takes Frame.STDOUT or Frame.STDERR, and the bytes.
Sink = Callable[[Frame, bytes], None]
# Takes the words of a guest's cx2lab command; returns its exit status.
Server = Callable[[list[str], Sink], int]
# Waits for an event, a number of seconds at most; the text says what for.
Waiter = Callable[[threading.Event, float, str], None]


@dataclass(frozen=True)
class Result:
    status: int
    stdout: str
    stderr: str


class Job:
    """A bash script that runs in a blade."""

    def __init__(self, agent: "Agent", number: int, script: str,
                 sink: Sink | None) -> None:
        self.script = script
        self._agent = agent
        self._number = number
        self._sink = sink
        self._output = {Frame.STDOUT: bytearray(), Frame.STDERR: bytearray()}
        self._status = -1
        self._ended = threading.Event()

    def receive(self, kind: Frame, payload: bytes) -> None:
        if kind == Frame.EXIT:
            self._status = payload[0]
            self._ended.set()
        elif self._sink:
            self._sink(kind, payload)
        else:
            self._output[kind] += payload

    @property
    def running(self) -> bool:
        return not self._ended.is_set()

    @property
    def stdout(self) -> str:
        return self._output[Frame.STDOUT].decode(errors="replace")

    @property
    def stderr(self) -> str:
        return self._output[Frame.STDERR].decode(errors="replace")

    def _describe(self) -> str:
        return f"$ {tail(self.script)}\n{tail(self.stdout)}\n{tail(self.stderr)}"

    def wait(self, timeout: float = DEFAULT_TIMEOUT, check: bool = True) -> Result:
        try:
            self._agent.waiter(self._ended, timeout, "a command")
        except LabError as error:
            raise type(error)(f"{error}\n{self._describe()}") from None
        if check and self._status:
            raise LabError(f"{self._agent.name}: exit status {self._status}\n"
                           f"{self._describe()}")
        return Result(self._status, self.stdout, self.stderr)

    def signal(self, number: int = SIGTERM) -> None:
        """Signal the script's whole process group, if it still runs."""
        if self.running:
            self._agent.send(Frame.SIGNAL, self._number, bytes([number]))

    def stop(self, number: int = SIGTERM) -> Result:
        self.signal(number)
        return self.wait(check=False)


class Agent:
    def __init__(self, name: str, connection: socket.socket, waiter: Waiter,
                 server: Server) -> None:
        self.name = name
        self.waiter = waiter
        self.booted = threading.Event()
        self.jobs: dict[int, Job] = {}
        self._connection = connection
        self._server = server
        self._numbers = itertools.count(1)
        self._sending = threading.Lock()
        threading.Thread(target=self._receive, daemon=True).start()

    def send(self, kind: Frame, number: int, payload: bytes) -> None:
        # Whoever waits for the answer reports a blade that has died.
        with self._sending, contextlib.suppress(OSError):
            self._connection.sendall(
                HEADER.pack(kind, number, len(payload)) + payload)

    def start(self, script: str, sink: Sink | None = None) -> Job:
        payload = script.encode(errors="surrogateescape")
        if len(payload) > MAX_PAYLOAD:
            raise LabError(f"a command may have {MAX_PAYLOAD} bytes at most")
        number = next(self._numbers)
        job = self.jobs[number] = Job(self, number, script, sink)
        self.send(Frame.RUN, number, payload)
        return job

    def _answer(self, number: int, request: bytes) -> None:
        def sink(kind: Frame, data: bytes) -> None:
            for start in range(0, len(data), MAX_PAYLOAD):
                self.send(kind, number, data[start:start + MAX_PAYLOAD])

        words = request.decode(errors="surrogateescape").split("\0")[:-1]
        self.send(Frame.EXIT, number, bytes([self._server(words, sink)]))

    def _dispatch(self, kind: Frame, number: int, payload: bytes) -> None:
        if kind == Frame.HELLO:
            # After a reboot, nothing that ran before is left.
            while self.jobs:
                self.jobs.popitem()[1].receive(Frame.EXIT, b"\xff")
            self.booted.set()
        elif kind == Frame.REQUEST:
            threading.Thread(target=self._answer, args=(number, payload),
                             daemon=True).start()
        elif kind == Frame.EXIT:
            self.jobs.pop(number).receive(kind, payload)
        elif number in self.jobs:
            self.jobs[number].receive(kind, payload)

    def _receive(self) -> None:
        with self._connection, self._connection.makefile("rb") as stream, \
                contextlib.suppress(ConnectionResetError):
            while len(header := stream.read(HEADER.size)) == HEADER.size:
                kind, number, length = HEADER.unpack(header)
                self._dispatch(Frame(kind), number, stream.read(length))
