import socket

from social.management.serving import listening


def test_a_connection_sends_an_answer_without_waiting_to_fill_a_packet():
    with listening.listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
