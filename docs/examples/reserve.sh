#!/bin/sh
# Reserves one number with curl and prints the reply: sh reserve.sh SEQUENCE
set -eu
urls=$(echo "${NUMERO_URL:-http://127.0.0.1:7400}" | tr , ' ')
# One key for every attempt: that is what makes a retry safe.
key=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
reply=$(mktemp)
trap 'rm -f "$reply"' EXIT

for pause in 0 1 1 2 4 8; do
	sleep "$pause"
	for url in $urls; do
		status=$(curl -sS --max-time 15 -o "$reply" -w '%{http_code}' \
			-H "Authorization: Bearer ${NUMERO_TOKEN:-}" -H "Idempotency-Key: $key" \
			-d '{"count": 1}' "$url/v1/sequences/$1/reserve") || continue
		case $status in
		200) cat "$reply" && exit 0 ;;
		408 | 429 | 502 | 503 | 504) ;;
		*) break 2 ;;
		esac
	done
done
cat "$reply" >&2
exit 1
