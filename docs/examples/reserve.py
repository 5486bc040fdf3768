"""Reserves one number and prints it: python3 reserve.py SEQUENCE"""

import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.request
import uuid

URLS = os.environ.get("NUMERO_URL", "http://127.0.0.1:7400").split(",")
TOKEN = os.environ.get("NUMERO_TOKEN", "")


def reserve(sequence, **fields):
    # One key for every attempt: that is what makes a retry safe.
    headers = {"Authorization": f"Bearer {TOKEN}", "Idempotency-Key": str(uuid.uuid4())}
    body = json.dumps(fields).encode()
    for attempt in range(12):
        url = f"{URLS[attempt % len(URLS)]}/v1/sequences/{sequence}/reserve"
        try:
            with urllib.request.urlopen(urllib.request.Request(url, body, headers), timeout=15) as reply:
                return json.load(reply)["numbers"]
        except urllib.error.HTTPError as error:
            failure = RuntimeError(f"{error.code}: {error.read().decode()}")
            if error.code not in (408, 429, 502, 503, 504):
                raise failure from None
        except (OSError, http.client.HTTPException) as error:
            failure = error
        time.sleep(min(0.05 * 2**attempt, 2))
    raise failure


if __name__ == "__main__":
    print(reserve(sys.argv[1], count=1)[0])
