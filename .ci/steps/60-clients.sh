# The Python, Go and Node clients: fresh generated files, and then each built package, its linters,
# the conformance tests and the recipes, against the test step's programs.
proto/clients/generate.py --check
mypy --strict proto/clients/generate.py

CLIENTS_DIR=$(mktemp -d)
export CLIENTS_DIR
trap 'rm -rf "$CLIENTS_DIR"' EXIT
printf '%s\n' go python node | xargs -P 2 -n 1 proto/clients/tests/install.sh "$CLIENTS_DIR"
timeout 600 pytest -q -p no:cacheprovider proto/clients/tests
