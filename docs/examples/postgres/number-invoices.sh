#!/bin/sh
# Numbers every committed invoice, then exits. Any number of copies may run, and
# any may be killed. It reads NUMERO_URL, NUMERO_TOKEN and the PG* variables.
set -eu
export PGDATESTYLE=ISO

run_sql() { psql --no-psqlrc --quiet --tuples-only --no-align --set ON_ERROR_STOP=1 "$@"; }

while :; do
	next=$(run_sql --command 'SELECT * FROM next_invoice()')
	[ -n "$next" ] || exit 0
	id=${next%|*}
	number=$(numero reserve invoices --reference "$id" --date "${next#*|}" --retry-for 1m)
	echo "UPDATE invoices SET number = :'number' WHERE id = :id" | run_sql --set id="$id" --set number="$number"
done
