# shellcheck shell=bash
set -euo pipefail

step() { printf '\n== %s\n' "$*"; }

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

# The checks take fixed ports and mount over directories, so they run only as
# the first process of the namespaces that packages.mk makes for them.
[ $$ = 1 ] || fail "run this through make"
ip link set lo up

# eventually repeats a command until it succeeds, for two minutes at most.
eventually() {
	local deadline=$((SECONDS + 120)) output
	until output=$("$@" 2>&1); do
		((SECONDS < deadline)) || fail "$*: $output"
		sleep 0.2
	done
}

# stop ends a child, which must exit with 0.
stop() {
	kill "$1"
	wait "$1"
}
