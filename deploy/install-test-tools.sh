#!/bin/sh
# Installs the programs that the tests run, where it can, and otherwise says how to.
# Usage: install-test-tools.sh TOOLS-FOLDER
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

# Valkey is a second server for one test, which is left out without it.
if ! has valkey-server && [ ! -x "$1/valkey/bin/valkey-server" ] && has micromamba; then
	micromamba create --quiet --yes --prefix "$1/valkey" --channel conda-forge valkey-server
fi

packages=
has redis-server && has redis-cli || packages="$packages redis-server"
[ -n "${NOD_TEST_BROWSER:-}" ] || has chromium || packages="$packages chromium"
/usr/bin/python3 -c "import redis" 2>/dev/null || python3 -c "import redis" 2>/dev/null || packages="$packages python3-redis"
has curl || packages="$packages curl"
has gcc || has clang || packages="$packages gcc" # for the race detector
[ -n "$packages" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo="sudo -n"
if has apt-get && $sudo true 2>/dev/null; then
	$sudo apt-get update -qq
	# shellcheck disable=SC2086 # each package is a word
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages
	exit 0
fi

cat >&2 <<MESSAGE
The tests need:$packages
  Debian:  sudo apt-get install$packages
  Fedora:  sudo dnf install redis chromium python3-redis curl gcc
  macOS:   brew install redis python && brew install --cask chromium && pip3 install redis
If Chromium or Chrome is not on PATH as chromium, put its path in NOD_TEST_BROWSER.
MESSAGE
exit 1
