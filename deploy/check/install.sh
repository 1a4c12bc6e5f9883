#!/usr/bin/env bash
# Installs nod.deb and a built nod from the directory that it is given, and gets
# an approval from each as a user who is not root. It changes only layers in
# memory, which end with it.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

cd "$1"
mkdir layers
mount -t tmpfs layers layers
for dir in etc usr var; do
	mkdir -p layers/$dir/{upper,work}
	mount -t overlay layer -o "lowerdir=/$dir,upperdir=layers/$dir/upper,workdir=layers/$dir/work" /$dir
done
# An empty /run hides the machine's systemd from the package's scripts.
for dir in /run /home; do mount -t tmpfs -o mode=755 empty $dir; done
rm -rf /etc/nod /var/lib/nod

# as USER [NAME=VALUE]... COMMAND... replaces the shell, so that in the background $! is the command.
as() {
	local user=$1 home
	home=$(getent passwd "$user" | cut -d: -f6)
	shift
	exec setpriv --reuid "$user" --regid "$user" --init-groups --no-new-privs \
		env -i -C "$home" HOME="$home" PATH="$home/go/bin:/usr/bin:/bin" "$@"
}

# set_up USER ARGUMENT... runs nod init, and prints the approver's token.
set_up() { (as "$1" nod init --chat console --approver alice "${@:2}" 2>/dev/null) | awk '/this token/ { print $NF }'; }

# approval APPROVER_TOKEN [NAME=VALUE]... asks with those variables, and approves.
approval() {
	local approver=$1 agent
	eventually curl -fsS http://127.0.0.1:7420/readyz
	as tester "${@:2}" nod ask "Deploy v42?" &
	agent=$!
	eventually waiting "$approver"
	(as tester NOD_TOKEN="$approver" nod approve "$(waiting "$approver")")
	wait $agent || fail "nod ask exited with $?"
	echo "nod ask exited with 0"
}

waiting() { (as tester NOD_TOKEN="$1" nod list --json) | jq -ers 'flatten[0].id'; }

useradd --create-home --user-group tester

step "From the package"
dpkg --install nod.deb
(as tester nod version)
systemd-analyze verify nod.service
alice=$(set_up nod --config /etc/nod/nod.yaml)
unit=/usr/lib/systemd/system/nod.service
# shellcheck disable=SC2046 # the unit's own user, variables and command
as $(sed -n 's/^User=//p; s/^Environment=//p; s/^ExecStart=//p' $unit) 2>serve.log &
server=$!
eventually curl -fsS http://127.0.0.1:7420/readyz

agent=$(as tester nod token deploy-bot --agent 2>/dev/null)
echo "agents: {deploy-bot: {token_sha256: $(printf %s "$agent" | sha256sum | cut -d' ' -f1)}}" >>/etc/nod/nod.yaml
(as nod MAINPID=$server sh -c "$(sed -n 's/^ExecReload=//p' $unit)")
eventually grep "reloaded the configuration" serve.log
approval "$alice" NOD_TOKEN="$agent"
for private in /etc/nod /var/lib/nod; do
	if (as tester test -x $private); then fail "any user can enter $private"; fi
done
stop $server

step "Upgrade and purge"
dpkg --install nod.deb
grep -q deploy-bot /etc/nod/nod.yaml || fail "an upgrade lost the configuration"
dpkg --purge nod
[ ! -e /usr/bin/nod ] && [ ! -e /etc/nod ] || fail "the purge left files"
[ -s /var/lib/nod/nod.db ] || fail "the purge deleted the audit log"

step "From a clone"
install -D nod /home/tester/go/bin/nod
(as tester nod version)
alice=$(set_up tester)
as tester nod serve &
server=$!
approval "$alice"
stop $server

step "Both installations work"
