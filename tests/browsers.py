"""Chromium and Firefox without a window, each driven through its own remote protocol."""

import base64
import json
import os
import re
import subprocess
from contextlib import ExitStack, contextmanager

from websockets.sync.client import connect


class Browser:
    """Both protocols send numbered JSON commands over a WebSocket that the browser announces."""

    @classmethod
    @contextmanager
    def started(cls, profile):
        log = {"stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL, "text": True}
        with ExitStack() as stack:
            process = stack.enter_context(subprocess.Popen(cls.command(profile), **log))
            stack.callback(process.terminate)
            address = next(m[0] for line in process.stderr if (m := re.search(r"ws://\S+", line)))
            socket = connect(address + cls.endpoint, max_size=None, proxy=None)
            yield cls(stack.enter_context(socket))

    def __init__(self, socket):
        self.socket, self.envelope = socket, {}

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params} | self.envelope))
        while "id" not in (reply := json.loads(self.socket.recv(60))):
            pass
        assert "result" in reply, reply
        return reply["result"]

    def measure(self, script):
        """The value of a JavaScript expression, once the page has loaded."""
        loaded = "new Promise(go => document.readyState == 'complete' ? go() : onload = go)"
        return json.loads(self.evaluate(f"{loaded}.then(() => JSON.stringify({script}))"))


class Chromium(Browser):
    program, endpoint = "chromium", ""

    @classmethod
    def command(cls, profile):
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
        flags += " disable-component-update disable-sync no-proxy-server remote-debugging-port=0"
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags += " no-sandbox"  # Chromium does not start as root without it
        flags = [*flags.split(), f"user-data-dir={profile}", "host-resolver-rules=MAP * ~NOTFOUND"]
        return [cls.program, *(f"--{flag}" for flag in flags), "about:blank"]

    def __init__(self, socket):
        super().__init__(socket)
        tab = self.send("Target.createTarget", url="about:blank")
        self.envelope = self.send("Target.attachToTarget", **tab, flatten=True)

    def open(self, path, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)
        self.send("Page.navigate", url=path.as_uri())

    def evaluate(self, script):
        return self.send("Runtime.evaluate", expression=script, awaitPromise=True)["result"][
            "value"
        ]

    def pdf(self):
        return base64.b64decode(self.send("Page.printToPDF")["data"])


class Firefox(Browser):
    program, endpoint = "firefox", "/session"

    @classmethod
    def command(cls, profile):
        # With no names to look up, it cannot call home.
        (profile / "user.js").write_text(
            'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'
        )
        flags = "--headless --new-instance --remote-debugging-port=0 --profile"
        return [cls.program, *flags.split(), profile, "about:blank"]

    def __init__(self, socket):
        super().__init__(socket)
        self.send("session.new", capabilities={})
        self.tab = self.send("browsingContext.create", type="tab")["context"]

    def open(self, path, width, height):
        size = {"width": width, "height": height}
        self.send("browsingContext.setViewport", context=self.tab, viewport=size)
        self.send("browsingContext.navigate", context=self.tab, url=path.as_uri(), wait="complete")

    def evaluate(self, script):
        asked = {"expression": script, "target": {"context": self.tab}, "awaitPromise": True}
        return self.send("script.evaluate", **asked)["result"]["value"]

    def pdf(self):
        return base64.b64decode(self.send("browsingContext.print", context=self.tab)["data"])
