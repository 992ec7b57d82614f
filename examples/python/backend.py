"""A backend for the forwardTo prop: it keeps accounts in SQLite and answers for gaps."""

import base64
import hmac
import json
import os
import sqlite3
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

KEY = base64.b64decode(os.environ["FORWARDING_SECRET"].strip().removeprefix("whsec_"), validate=True)
if not KEY:
    raise SystemExit("FORWARDING_SECRET is empty. Set it from: gvhook forwarding secret")
DATABASE = os.environ.get("DATABASE", "accounts.sqlite")
STATUS_URL = os.environ.get("STATUS_URL")
GATE_TOKEN = os.environ.get("GATE_TOKEN", "").encode()

TOLERANCE_SECONDS = 300
MAX_BODY_BYTES = 1024 * 1024

SCHEMA = """
CREATE TABLE IF NOT EXISTS accounts (
  subscription_id TEXT PRIMARY KEY, organization_id TEXT NOT NULL, paid INTEGER NOT NULL, version INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS outbox (event_id TEXT PRIMARY KEY, organization_id TEXT NOT NULL, mail TEXT NOT NULL);
"""

# An equal version passes, so that a resync can repair a row.
UPSERT = """
INSERT INTO accounts VALUES (:id, :organization_id, :status = 'active', :resource_version)
ON CONFLICT (subscription_id) DO UPDATE
SET organization_id = excluded.organization_id, paid = excluded.paid, version = excluded.version
WHERE accounts.version <= excluded.version
"""


def is_authentic(headers, body):
    """Checks the Standard Webhooks signature, over the bytes as they came."""
    timestamp = headers.get("webhook-timestamp", "")
    try:
        if abs(int(time.time()) - int(timestamp)) > TOLERANCE_SECONDS:
            return False
    except ValueError:
        return False
    signed = f"{headers.get('webhook-id', '')}.{timestamp}.".encode() + body
    expected = b"v1," + base64.b64encode(hmac.digest(KEY, signed, "sha256"))
    signatures = headers.get("webhook-signature", "").encode().split()
    return any(hmac.compare_digest(expected, signature) for signature in signatures)


def apply(message):
    """One transaction, which is safe to repeat."""
    context = message["context"]
    with closing(sqlite3.connect(DATABASE)) as database, database:
        if "subscription" in message:
            database.execute(UPSERT, message["subscription"])
        if message["type"] == "oem.subscription.activated.v1" and not context["stale"]:
            # Keyed on eventId, not webhook-id: a replay has a new webhook-id, and must not welcome anyone twice.
            welcome = (context["eventId"], message["event"]["data"]["organization_id"])
            database.execute("INSERT OR IGNORE INTO outbox VALUES (?, ?, 'welcome')", welcome)


def current_summary(subscription_id):
    """The summary as JSON, or None for "ask later". Put your call to GoodVision's status API here."""
    if not STATUS_URL:
        return None
    try:
        with urlopen(f"{STATUS_URL}/{quote(subscription_id, safe='')}", timeout=5) as reply:
            return reply.read()
    except HTTPError as error:
        if error.code == 404:
            return None
        raise


class Handler(BaseHTTPRequestHandler):
    timeout = 10

    # An exception closes the connection without a 2xx, so the request is retried.
    def do_POST(self):
        length = self.headers.get("content-length", "")
        if not length.isdecimal() or len(length) > 9 or int(length) > MAX_BODY_BYTES:
            return self.answer(400)
        body = self.rfile.read(int(length))
        # Stands in for a gate in front of the backend, whose header comes from forwardTo.headersSecret.
        if GATE_TOKEN and not hmac.compare_digest(GATE_TOKEN, self.headers.get("x-gate-token", "").encode()):
            return self.answer(403)
        if not is_authentic(self.headers, body):
            return self.answer(401)
        message = json.loads(body)
        if self.path == "/goodvision/events":
            apply(message)
            self.answer(204)
        elif self.path == "/goodvision/reconcile":
            summary = current_summary(message["gap"]["subscriptionId"])
            self.answer(204 if summary is None else 200, summary)
        else:
            self.answer(404)

    def answer(self, status, body=None):
        self.send_response(status)
        if body:
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body or b"")


if __name__ == "__main__":
    with closing(sqlite3.connect(DATABASE)) as database:
        database.executescript(SCHEMA)
    server = ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", 8000))), Handler)
    print(f"Listening on http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
