"""A socket, and an ASGI app that answers on it."""

import socket
from typing import Self

from ..errors import needing_extra

with needing_extra("server"):
    import uvicorn
from starlette.types import ASGIApp


class Listener:
    """Binds at once, so that a client may connect as soon as it has the address. Port 0 takes a free one."""

    def __init__(self, host: str = "127.0.0.1", port: int = 0) -> None:
        if not 0 <= port <= 65535:
            raise ValueError(f"a port is from 0 to 65535, not {port}")
        is_ipv6 = ":" in host
        try:
            self._socket = socket.create_server(
                (host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET
            )
        except OSError as error:
            raise OSError(f"cannot listen on port {port} of {host}: {error.strerror}") from error
        # asyncio does not set this on a socket that it is given, and each short answer would wait 40 ms.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.port: int = self._socket.getsockname()[1]
        self.address = f"http://{f'[{host}]' if is_ipv6 else host}:{self.port}"
        self._server: uvicorn.Server | None = None
        self._stopped = False

    def run(self, app: ASGIApp) -> None:
        """Answer until `stop`, Ctrl-C or SIGTERM, and finish the requests under way.

        A signal is then raised again, so Ctrl-C ends in KeyboardInterrupt. Logging is the caller's to set up.
        """
        self._server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", proxy_headers=False))
        self._server.should_exit = self._stopped
        self._server.run([self._socket])

    def stop(self) -> None:
        """Make `run` return. Any thread may call it."""
        self._stopped = True
        if self._server:
            self._server.should_exit = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()
