import signal
import socket
import sys

import pytest
from showroom import serving


@pytest.mark.parametrize("command", ["serve", "report"])
def test_a_missing_workspace_is_one_line(chuisou, command):
    (line,) = chuisou(command, "-w", "nowhere", status=1).stderr.splitlines()
    assert "No workspace in nowhere" in line


def test_a_busy_port_is_one_line(chuisou, server):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        done = chuisou("serve", "--port", port, "-w", server.folder, status=1)
    (line,) = done.stderr.splitlines()
    assert f"port {port}" in line
    assert "--port" in line


@pytest.mark.skipif(sys.platform == "win32", reason="It has no SIGINT to send")
def test_ctrl_c_ends_it_quietly(server):
    with serving(server.folder) as second:
        assert second.get("/").status == 200
        second.process.send_signal(signal.SIGINT)
        assert second.process.communicate(timeout=20)[1] == ""
        assert second.process.returncode == 0


def test_a_report_can_be_piped_and_in_chinese(chuisou, server, tmp_path):
    page = chuisou("report", "-o", "-", "--language", "zh", "-w", server.folder).stdout
    assert page.startswith("<!doctype html>")
    assert "收录率随时间的变化" in page
    assert list(tmp_path.iterdir()) == []
