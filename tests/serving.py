"""Our own servers on loopback."""

import socket
import threading
import time
from contextlib import contextmanager

from ifisl_fast.server.listening import Listener


@contextmanager
def serving(app):
    with Listener() as listener:
        thread = threading.Thread(target=listener.run, args=[app])
        thread.start()
        try:
            yield listener
        finally:
            listener.stop()
            thread.join()


def posted(port, path, body, length=None):
    """An open connection that has sent a request, or with `length` the start of one."""
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length or len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body)
    return connection


def status_of(connection):
    with connection, connection.makefile("rb") as answer:
        return int(answer.readline().split()[1])


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
