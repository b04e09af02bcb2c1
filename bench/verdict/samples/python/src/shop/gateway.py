import socket


def dial(target):
    socket.create_connection(("127.0.0.1", target)).close()


def ping(port):
    dial(port)
    return True
