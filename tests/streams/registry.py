"""A real schema registry, Apicurio, and a gateway before it that can go away, ask for a password and speak TLS."""

import json
import shutil
import subprocess
import threading
import urllib.error
import urllib.request
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import UUID

import pytest

from aspectstream.local.java import java
from aspectstream.local.ports import LOOPBACK, remembered_port
from aspectstream.local.process import Program, supervised
from models.cache import cached_folder

VERSION = "2.3.1.Final"


def request(url, body=None, method=None):
    """(status, bytes)"""
    asked = urllib.request.Request(url, body, {"Content-Type": "application/vnd.schemaregistry.v1+json"}, method=method)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(asked, timeout=30) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as error:
        return error.status, error.read()


def _fetch(folder):
    options = [f"-Dartifact=io.apicurio:apicurio-registry-app:{VERSION}:tar.gz:all", f"-DoutputDirectory={folder}"]
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:unpack"
    repository = f"-Dmaven.repo.local={folder.parent / 'repository'}"
    subprocess.run(["mvn", "-B", "-q", "--strict-checksums", repository, *options, goal], cwd=folder.parent, check=True)


@contextmanager
def apicurio(folder):
    """Yields the address of its Confluent API."""
    if not shutil.which("mvn"):
        pytest.skip("needs Maven, to fetch a schema registry")
    (jar,) = cached_folder(f"apicurio-{VERSION}", _fetch).glob("*-runner.jar")
    port = remembered_port(folder / "port")
    url = f"http://{LOOPBACK}:{port}/apis/ccompat/v6"

    def answers():
        try:
            return request(f"{url}/subjects")[0] == 200
        except OSError:
            return False

    options = ["-XX:TieredStopAtLevel=1", "-Xmx400m", f"-Dquarkus.http.host={LOOPBACK}", f"-Dquarkus.http.port={port}"]
    command = [java(), *options, "-jar", jar]
    with supervised(
        Program(name="Apicurio", command=command, folder=folder, log_file=folder / "log", is_ready=answers)
    ):
        yield url


class Gateway:
    """This Apicurio has no GUIDs, so the gateway stands in for those: a GUID is a schema's id, read as a number."""

    def __init__(self, registry, *, login=None, tls=None):
        self._registry, self._tls, self._port = registry, tls, 0
        self.authorization = login and f"Basic {b64encode(login.encode()).decode()}"
        self.canned = None
        """(status, bytes) to answer with in the registry's place."""
        self.start()
        self.url = f"{'https' if tls else 'http'}://{LOOPBACK}:{self._port}"

    def start(self):
        gateway = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
                status, answer = gateway._answer(self.path, body, self.headers.get("Authorization"))
                self.send_response(status)
                self.send_header("Content-Length", str(len(answer)))
                self.end_headers()
                self.wfile.write(answer)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer((LOOPBACK, self._port), Handler)
        self._port = self._server.server_port
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path, body, authorization):
        if authorization != self.authorization:
            return 401, json.dumps({"error_code": 401, "message": "Unauthorized"}).encode()
        if path.startswith("/schemas/guids/"):
            path = f"/schemas/ids/{UUID(path.split('/')[3][:36]).int}"
        return self.canned or request(self._registry + path, body)
