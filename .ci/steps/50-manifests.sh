# The schema and the deployment files, each by its own tool.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

buf lint proto
promtool check config deploy/prometheus/prometheus.yml
promtool test rules deploy/tests/rules.yml

kustomize build deploy/kubernetes >"$work/manifests.yaml"
kustomize build deploy/kubernetes/workload >"$work/workload.yaml"
kubernetes-validate --strict "$work"/{manifests,workload}.yaml deploy/kubernetes/discovery.yaml

# The program must exist. An unknown setting is only a warning, so any output is a failure.
sed "s|/usr/local/bin/|$PWD/target/debug/|" deploy/systemd/eccd.service >"$work/eccd.service"
systemd-analyze verify "$work/eccd.service" 2>&1 | (! grep .)
systemd-analyze security --offline=true --threshold=15 "$work/eccd.service" | tail -n 1
