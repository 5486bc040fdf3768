#!/bin/sh
# Prints the replies of one round of commands, and then "round", until STOP_FILE exists.
set -eu

while [ ! -e "$STOP_FILE" ]; do
	printf '%s\n' 'INCR ids' 'EXPIRE ids 60' 'MULTI' 'INCR ids' 'INCR ids' 'EXEC' 'NUMERO.RESERVE ids COUNT 2' |
		redis-cli --no-auth-warning -u "$REDIS_URL" | sed '2d; /^OK$/d; /^QUEUED$/d'
	# This mode prints only a count of the replies, and fails on an error.
	printf 'INCR piped\r\nINCR piped\r\n' | redis-cli --no-auth-warning -u "$REDIS_URL" --pipe >/dev/null
	echo round
done
