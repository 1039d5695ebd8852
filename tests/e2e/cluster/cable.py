"""A way to the database that can be cut."""

import contextlib
import socket
import threading


class Cable:
    """Passes connections on to `ports` of this machine. While it is cut, bytes just vanish."""

    def __init__(self, ports):
        self.is_cut = False
        self._sockets = [socket.create_server(("127.0.0.1", 0)) for _ in ports]
        self.ports = [listener.getsockname()[1] for listener in self._sockets]
        for listener, port in zip(list(self._sockets), ports, strict=True):
            threading.Thread(target=self._accept, args=(listener, port), daemon=True).start()

    def close(self):
        for one in self._sockets:
            with contextlib.suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)
            one.close()

    def _accept(self, listener, port):
        with contextlib.suppress(OSError):
            while True:
                near = listener.accept()[0]
                try:
                    far = socket.create_connection(("127.0.0.1", port))
                except ConnectionRefusedError:
                    near.close()
                    continue
                self._sockets += [near, far]
                for ends in (near, far), (far, near):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        has_lost_bytes = False
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                has_lost_bytes |= self.is_cut
                if not has_lost_bytes:
                    sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
