"""Holds the three strongest instruments of the past week. Needs Python 3.9 and OpenSSL 3.

Run it daily before 21:00 UTC. It is safe to rerun: a session's intent is saved before it is sent,
and sending the same bytes again gives the same receipt.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

SERVER = os.environ.get("TRACKRECORD_SERVER", "http://127.0.0.1:8787")
KEY_FILE = "agent-key.pem"
RECORDS = Path("sessions")


class Refusal(Exception):
    def __init__(self, problem):
        super().__init__(f"{problem['code']}: {problem['detail']}")
        self.code = problem["code"]


def call(path, body=None, headers=None):
    request = Request(f"{SERVER}/v1/arena{path}", body, headers or {})
    # Cloudflare's default bot rules turn away urllib's own name.
    request.add_header("User-Agent", "daily-agent")
    try:
        with urlopen(request, timeout=30) as reply:
            return json.load(reply)
    except HTTPError as error:
        if error.headers.get_content_type() != "application/problem+json":
            raise
        raise Refusal(json.load(error)) from None


def openssl(*args):
    return subprocess.run(["openssl", *args], check=True, stdout=subprocess.PIPE).stdout


def sign(body):
    with tempfile.TemporaryDirectory() as folder:
        message = Path(folder, "message")
        message.write_bytes(b"trackrecord-intent-v1\n" + body)
        return openssl("pkeyutl", "-sign", "-rawin", "-inkey", KEY_FILE, "-in", message).hex()


def find_seat(public_key):
    """This key's season with the nearest deadline, or else an open one, and the next sequence in it."""
    live = [season for season in call("/seasons")["items"] if season["nextSession"]]
    for season in sorted(live, key=lambda season: season["nextSession"]["date"]):
        try:
            return season, call(f"/seasons/{season['id']}/entries/{public_key}")["nextSequence"]
        except Refusal as refusal:
            if refusal.code != "not-found":
                raise
    for season in live:
        if season["status"] == "open":
            return season, 1
    sys.exit("No season is open to new entries.")


def week_return(season, instrument_id):
    prices = []
    query = {"instrumentId": instrument_id}
    while True:
        page = call(f"/seasons/{season['id']}/closes?{urlencode(query)}")
        prices += [int(close["price"]) for close in page["items"]]
        if page["nextCursor"] is None:
            return prices[-1] / prices[-8] - 1
        query["cursor"] = page["nextCursor"]


def decide(season):
    tradable = [each["instrumentId"] for each in season["universe"] if not each["suspended"]]
    returns = {each: week_return(season, each) for each in tradable}
    strongest = sorted(tradable, key=returns.get, reverse=True)
    return {
        "allocations": [
            {
                "instrumentId": each,
                "weightBps": min(3000, season["positionCapBps"]),
                "thesis": f"It returned {returns[each]:+.1%} in a week, among the best three.",
            }
            for each in strongest[:3]
        ],
        "declined": f"Those with a weaker week: {', '.join(strongest[3:]) or 'none'}.",
        "blindSpots": "It buys after a rise, so a sharp reversal costs it most.",
    }


def save(path, data):
    """A crash leaves the whole file or none."""
    partial = path.with_suffix(".partial")
    partial.write_bytes(data)
    partial.replace(path)


def main():
    public_key = openssl("pkey", "-in", KEY_FILE, "-pubout", "-outform", "DER")[-32:].hex()
    season, sequence = find_seat(public_key)
    session = season["nextSession"]["date"]
    folder = RECORDS / season["id"] / session
    folder.mkdir(parents=True, exist_ok=True)

    intent_file = folder / "intent.json"
    if not intent_file.exists():
        address = {"manifestHash": season["manifestHash"], "session": session, "sequence": sequence}
        save(intent_file, json.dumps({**address, "name": "strong-week", **decide(season)}).encode())

    body = intent_file.read_bytes()
    headers = {
        "Content-Type": "application/json",
        "X-Agent-Key": public_key,
        "X-Agent-Signature": sign(body),
    }
    try:
        receipt = call(f"/seasons/{season['id']}/intents", body, headers)
    except Refusal as refusal:
        if refusal.code in ("malformed", "non-compliant", "stale-sequence"):
            intent_file.unlink()  # It can never be accepted, so the next run decides afresh.
        raise
    save(folder / "receipt.json", json.dumps(receipt, indent=2).encode())
    print(f"Accepted for session {session} of {season['id']}: {receipt['intentHash']}")


if __name__ == "__main__":
    try:
        main()
    except (Refusal, URLError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
