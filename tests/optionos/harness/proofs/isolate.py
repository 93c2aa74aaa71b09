"""Runs inside a new network namespace: opens the mock's port there, hands it to the test, then becomes the client."""

import os
import socket
import subprocess
import sys

channel, ip, port, *client = sys.argv[1:]
subprocess.run([ip, "link", "set", "lo", "up"], check=True)
with socket.create_server(("127.0.0.1", int(port))) as listener, socket.socket(fileno=int(channel)) as test:
    socket.send_fds(test, [b"."], [listener.fileno()])
os.execv(client[0], client)
