#!/usr/bin/env bash
# Validates each file in deploy/ with its own tool, and runs what can run without a container engine.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$(dirname "$0")"/../* "$work" # without anybody's .env
cd "$work"
unset "${!NOD_@}" "${!SLACK_@}" "${!DISCORD_@}" REDIS_PASSWORD
password=$(openssl rand -hex 32)

# rehearse runs a manifest's Redis and nod as plain processes. It takes the
# configuration's path, nod's Redis URL, and each command as a JSON list.
rehearse() (
	export NOD_CONFIG=$1 NOD_REDIS_URL=${2/@redis:/@127.0.0.1:} NOD_TOKEN=rehearsal
	mapfile -t redis_command < <(jq -r '.[]' <<<"$3")
	mapfile -t nod_arguments < <(jq -r '.[]' <<<"$4")
	cd "$(mktemp -d -p "$work")"
	export NOD_DATA_DIR=$PWD

	"${redis_command[@]}" >redis.log &
	redis=$!
	REDISCLI_AUTH=$password eventually sh -c 'redis-cli ping | grep -q PONG'
	redis-cli ping | grep -q NOAUTH || fail "Redis answers without the password"
	nod "${nod_arguments[@]}" >nod.log &
	server=$!
	eventually curl -fsS http://127.0.0.1:7420/readyz
	curl -fsS -o /dev/null http://127.0.0.1:7420/healthz
	nod doctor # fails on any setting that would lose an approval
	stop $server
	stop $redis
)

step "Scripts"
shellcheck --external-sources --source-path=SCRIPTDIR check/*.sh debian/{postinst,prerm,postrm}

step "Dockerfile"
dockerfile-utils lint Dockerfile

step "systemd"
mkdir unit
sed "s|/usr/bin/nod|$(command -v nod)|" nod.service >unit/nod.service
# A mistaken key is only a warning, so any output is a failure.
complaints=$(systemd-analyze verify --recursive-errors=no unit/nod.service 2>&1) || fail "$complaints"
[ -z "$complaints" ] || fail "$complaints"
systemd-analyze security --offline=true --threshold=15 unit/nod.service | tail -n 1

step "Compose"
echo >compose/.env
if docker-compose -f compose/compose.yaml config --quiet 2>/dev/null; then
	fail "Compose accepts a Redis without a password"
fi
echo "REDIS_PASSWORD=$password" >compose/.env
docker-compose -f compose/compose.yaml config --format json >compose.json
rehearse "$work/compose/config/nod.yaml" "$(jq -r .services.nod.environment.NOD_REDIS_URL compose.json)" \
	"$(jq .services.redis.command compose.json)" "$(sed -n 's/^CMD //p' Dockerfile)"

step "Kubernetes"
openssl genrsa -out accounts.key 2048
echo "$password,check,check,system:masters" >tokens.csv
etcd --data-dir etcd >etcd.log 2>&1 &
kube-apiserver --etcd-servers http://127.0.0.1:2379 --cert-dir certs --token-auth-file tokens.csv \
	--bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
	--service-cluster-ip-range 10.0.0.0/24 --service-account-issuer check \
	--service-account-key-file accounts.key --service-account-signing-key-file accounts.key >api.log 2>&1 &
kube() {
	kubectl --kubeconfig /dev/null --cache-dir cache --server https://127.0.0.1:6443 --token "$password" \
		--certificate-authority certs/apiserver.crt --namespace nod --warnings-as-errors "$@"
}
eventually kube get --raw /readyz
# A pod that breaks the namespace's security standard is a warning, and so an error.
kube apply --validate=strict --kustomize kubernetes

# container prints a workload's container, with the password where a node would put it.
container() {
	kube get "$1" -o json | jq '.spec.template.spec.containers[0]' |
		sed -E "s/[$][(](REDIS_PASSWORD|REDISCLI_AUTH)[)]/$password/"
}
config_map=$(kube get deployment/nod -o 'jsonpath={..configMap.name}')
kube get "configmap/$config_map" -o 'jsonpath={.data.nod\.yaml}' >nod.yaml
rehearse "$work/nod.yaml" "$(container deployment/nod | jq -r '.env[] | select(.name == "NOD_REDIS_URL").value')" \
	"$(container statefulset/redis | jq .args)" "$(container deployment/nod | jq .args)"

step "All is valid"
