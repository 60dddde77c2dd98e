"""The files in docs/deploy, turned into what runs on loopback, so that they stay true."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support.installation import ROOT, free_port

DEPLOY = ROOT / "docs/deploy"
UNITS = {
    "web": "wbfpoints-web.service",
    "worker": "wbfpoints-worker@.service",
    "mail": "wbfpoints-mail.service",
    "beat": "wbfpoints-beat.service",
    "small": "small/wbfpoints.service",
}


def program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or pytest.skip(f"{name} is not installed")


def replaced(text, replacements):
    for old, new in replacements.items():
        assert old in text, old
        text = text.replace(old, str(new))
    return text


def example_environment(file="wbfpoints.env"):
    return dict(line.split("=", 1) for line in shlex.split((DEPLOY / file).read_text(), comments=True))


def unit_command(name, key, port):
    """`name` is small, web, beat, mail or worker@N."""
    unit, _, instance = name.partition("@")
    line = re.search(rf"^{key}=/opt/wbfpoints/.venv/bin/(.*)", (DEPLOY / UNITS[unit]).read_text(), re.MULTILINE)[1]
    line = line.replace("%i", instance).replace("%H", "localhost").replace("8000", str(port))
    return [sys.executable, "-m", *shlex.split(line)]


def make_certificate(folder):
    """Self-signed, as fullchain.pem and privkey.pem."""
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout privkey.pem -out fullchain.pem"
    names = "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([program("openssl"), *request.split(), *names.split()], cwd=folder, check=True, capture_output=True)


def nginx_command(folder, port, upstream):
    make_certificate(folder)
    site = replaced(
        re.sub(r"listen \[::\].*", "", (DEPLOY / "nginx.conf").read_text()),
        {
            "127.0.0.1:8000": f"127.0.0.1:{upstream}",
            "listen 80;": f"listen 127.0.0.1:{free_port()};",
            "listen 443 ": f"listen 127.0.0.1:{port} ",
            "/etc/letsencrypt/live/points.example.org": folder,
            "/var/log/nginx/wbfpoints.log": folder / "nginx-access.log",
        },
    )
    temporary = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
    (folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {temporary}\n{site} }}")
    return [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]


def caddy_command(folder, port, upstream):
    """On loopback, with a certificate from Caddy's own authority, which nothing else is made to trust."""
    alone = [
        "admin off",
        "local_certs",
        "skip_install_trust",
        "ocsp_stapling off",
        "default_bind 127.0.0.1",
        "auto_https disable_redirects",  # their listener would not keep to loopback
        f"storage file_system {folder}/caddy",
    ]
    changes = {
        "admin off": "\n".join(alone),
        "127.0.0.1:8000": f"127.0.0.1:{upstream}",
        "points.example.org": f"https://127.0.0.1:{port}",
    }
    (folder / "Caddyfile").write_text(replaced((DEPLOY / "small/Caddyfile").read_text(), changes))
    return [
        "env",
        f"XDG_CONFIG_HOME={folder}",
        f"XDG_DATA_HOME={folder}",
        program("caddy"),
        "run",
        "--config",
        "Caddyfile",
    ]
