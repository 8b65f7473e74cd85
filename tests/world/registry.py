"""A real npm registry on loopback: Verdaccio, with no uplink."""

import base64
import hashlib
import itertools
import json
import socket
import subprocess
import time
import urllib.request

from tests.world import tools
from tests.world.programs import packed

_CONFIG = """\
storage: ./storage
# It checks the password at every request, which with bcrypt would be most of its work.
auth: {htpasswd: {file: ./htpasswd, algorithm: sha1}}
web: {enable: false}
log: {type: stdout, level: error}
packages:
  "@private/*": {access: $authenticated, publish: $authenticated}
  "**": {access: $all, publish: $authenticated}
"""


def integrity(tarball):
    return "sha512-" + base64.b64encode(hashlib.sha512(tarball).digest()).decode()


class Registry:
    """Anyone may read it, but for `@private/*`. Tests share it, so they take `fresh` names."""

    user = "acme"
    password = "open-sesame-7"

    def __init__(self, folder):
        (folder / "config.yaml").write_text(_CONFIG)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.host = f"127.0.0.1:{probe.getsockname()[1]}"
        self.url = f"http://{self.host}/"
        self._numbers = itertools.count(1)
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self._process = subprocess.Popen(
            [tools.verdaccio(), "--config", folder / "config.yaml", "--listen", self.host]
        )
        self.token = None
        self.token = self._sign_up()

    def close(self):
        self._process.kill()
        self._process.wait()

    def fresh(self, stem):
        """A package name that no other test has: `lint` gives `lint-7`."""
        return f"{stem}-{next(self._numbers)}"

    def npmrc(self, signed_in=True):
        """The text of an `.npmrc` that uses this registry."""
        token = f"//{self.host}/:_authToken={self.token}\n" if signed_in else ""
        return f"registry={self.url}\n{token}"

    def publish(self, files, tag="latest"):
        """Publish a dict of files, whose `package.json` is a dict; return the package's name."""
        manifest, tarball = files["package.json"], packed(files)
        name, version = manifest["name"], manifest["version"]
        file = f"{name}-{version}.tgz"
        dist = {
            "tarball": f"{self.url}{name}/-/{file}",
            "shasum": hashlib.sha1(tarball).hexdigest(),
            "integrity": integrity(tarball),
        }
        attachment = {"data": base64.b64encode(tarball).decode(), "length": len(tarball)}
        document = {
            "name": name,
            "dist-tags": {tag: version},
            "versions": {version: {**manifest, "dist": dist}},
            "_attachments": {file: attachment},
        }
        self._put(name.replace("/", "%2f"), document)
        return name

    def _sign_up(self):
        account = {"name": self.user, "password": self.password}
        deadline = time.monotonic() + 90
        while True:
            try:
                return self._put(f"-/user/org.couchdb.user:{self.user}", account)["token"]
            except OSError:
                if self._process.poll() is not None or time.monotonic() > deadline:
                    self.close()
                    raise
                time.sleep(0.1)

    def _put(self, path, document):
        headers = {"Content-Type": "application/json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        body = json.dumps(document).encode()
        request = urllib.request.Request(self.url + path, body, headers, method="PUT")
        with self._opener.open(request) as response:
            return json.load(response)
