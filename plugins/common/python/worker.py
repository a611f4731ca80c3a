"""Runs the user's environments or expert for Myna, in the user's own interpreter.

Usage: worker.py FOLDER (environment ID ARGUMENTS HORIZON | expert NAME SIZES...) TRACE_FILE

Messages pass over descriptor 3, as doubles: a code, a length in bytes, and that many bytes. A
request's code picks a method of myna_bridge.server.Server. An answer's is 0 before numbers, 1
before the text of an error, and 2 before that of a refusal.
"""

from __future__ import annotations

import faulthandler
import os
import select
import signal
import socket
import struct
import sys
import threading
import time

HEADER = struct.Struct("dd")


def end_with(channel: socket.socket) -> None:
    """Once Myna has gone, ends this process and its children, even if the user's code hangs."""
    watch = select.poll()
    watch.register(channel, select.POLLRDHUP)
    watch.poll()
    time.sleep(2)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    _, folder, kind, *arguments, trace_file = sys.argv
    os.set_inheritable(3, False)
    channel = socket.socket(fileno=3)
    trace = os.open(trace_file, os.O_WRONLY)
    faulthandler.enable(trace)
    faulthandler.register(signal.SIGUSR1, trace, chain=True)

    def send(code: int, answer: bytes) -> None:
        channel.sendall(HEADER.pack(code, len(answer)) + answer)

    usual, sys.dont_write_bytecode = sys.dont_write_bytecode, True  # Leave the install as it is.
    from myna_bridge.errors import RefusalError, explain

    try:
        from myna_bridge.server import Server
    except ImportError as error:  # The interpreter lacks NumPy.
        channel.recv(HEADER.size)
        send(1, explain(error).encode(errors="replace"))
        return
    sys.dont_write_bytecode = usual
    sys.path[:1] = [folder] if folder else []

    server = Server(kind, arguments, private=channel.fileno())
    threading.Thread(target=end_with, args=[channel], daemon=True).start()
    incoming = channel.makefile("rb")
    while header := incoming.read(HEADER.size):
        request, size = map(int, HEADER.unpack(header))
        payload = incoming.read(size)
        try:
            code, answer = 0, server.answer(request, payload)
        except Exception as error:
            code = 2 if isinstance(error, RefusalError) else 1
            answer = explain(error).encode(errors="replace")
        send(code, answer)
    server.close()


if __name__ == "__main__":
    main()
