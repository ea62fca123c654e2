"""Runs a command with only loopback, and lists each address that it or any child or native library tried.

python benchmarks/network.py chartsift demo DIR    (needs Linux, unshare, ip and strace)
"""

import ipaddress
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter

# A child process calls a server of its own on loopback, to show that the trace sees such a call.
CONTROL = "import socket; own = socket.create_server(('127.0.0.1', 4747)); socket.create_connection(own.getsockname())"
SCRIPT = 'ip link set lo up && "$0" -c "$CONTROL" && "$@"'

if __name__ == "__main__":
    switches = re.compile(r"OFFLINE|TELEMETRY|DO_NOT_TRACK|_PROXY|_ENDPOINT", re.IGNORECASE)
    environment = {name: value for name, value in os.environ.items() if not switches.search(name)}
    with tempfile.NamedTemporaryFile("r") as log:
        trace = [
            "strace",
            "-f",
            "--seccomp-bpf",
            "-s",
            "0",
            "-e",
            "trace=connect,sendto,sendmsg,sendmmsg",
            "-o",
            log.name,
        ]
        command = ["unshare", "--map-root-user", "--net", *trace, "sh", "-c", SCRIPT, sys.executable, *sys.argv[1:]]
        code = subprocess.run(command, env=environment | {"CONTROL": CONTROL}, check=False).returncode
        tried = Counter(re.findall(r'_port=htons\((\d+)\).*?"([0-9a-f.:]+)"', log.read()))
    assert tried.pop(("4747", "127.0.0.1"), 0), "the trace missed the control"
    # A name server on loopback would pass the question on.
    beyond = {key: n for key, n in tried.items() if key[0] == "53" or not ipaddress.ip_address(key[1]).is_loopback}
    print(f"exit {code}; attempts on loopback: {tried.total() - sum(beyond.values())}; beyond it: {beyond or 0}")
