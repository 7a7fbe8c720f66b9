"""Listening on an address, and running the application there with uvicorn."""

import ipaddress
import logging
import socket
from collections.abc import Callable

import uvicorn

from chuisou.errors import InputError, WorkspaceError
from chuisou.messages import Message, system_cause
from chuisou.web.app import create_app
from chuisou.web.rendering import load_templates
from chuisou.workspace import Workspace

_SECONDS_TO_FINISH = 3
_BACKLOG = 2048

_log = logging.getLogger(__name__)


def serve(
    workspace: Workspace, host: str, port: int, announce: Callable[[str, bool], None]
) -> None:
    """Runs until a signal. `announce` gets the URL, and whether only this machine can reach it."""
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        is_loopback = ipaddress.ip_address(address).is_loopback
        config = uvicorn.Config(
            create_app(workspace, host if is_loopback else None),
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            backlog=_BACKLOG,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        config.load()
        _warm_up(workspace)
        announce(f"http://{f'[{address}]' if ':' in address else address}:{port}/", is_loopback)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError) as error:
        raise InputError(Message("cannot_listen_on_host", host=host)) from error
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    try:
        listener = socket.create_server(address, family=family, backlog=_BACKLOG)
    except OSError as error:
        said = Message("cannot_listen_on_port", host=host, port=port, why=system_cause(error))
        raise InputError(said) from error
    # Connections inherit this. Otherwise a body may wait 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up(workspace: Workspace) -> None:
    """Load the index, the dictionary and the pinyin tables before any visitor waits for them."""
    load_templates()
    try:
        workspace.search("数控车床 6204-2RS", count_sites=True)
        workspace.suppliers("轴承", 1)
        workspace.complete("zhoucheng")
    except WorkspaceError as error:  # A first crawl may be about to make the index.
        _log.warning(error)
