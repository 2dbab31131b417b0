# The test step's programs beside real Prometheus, PostgreSQL, HAProxy and other people's clients.
for check in image monitoring replicas workload clients; do
    python3 "deploy/tests/$check.py"
done

# The load generator's other two commands, briefly. No figure is judged.
plots=$(mktemp -d)
trap 'rm -rf "$plots"' EXIT
target/debug/eccd-loadtest soak --duration 2s --round 1s --rate 1200
target/debug/eccd-loadtest figures --only one-core,latency --step 50ms --plots "$plots" >/dev/null
grep -q '<polyline' "$plots/latency.svg"
