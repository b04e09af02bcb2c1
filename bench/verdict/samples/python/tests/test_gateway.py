import socket

from shop.gateway import ping


def test_reaches_the_server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert ping(server.getsockname()[1])
