#!/usr/bin/env bash
# install.sh DIR [python|go|node]...: builds each package, installs it under DIR, and runs its linter
# and type checker there, on the programs that use it too.
set -euo pipefail
clients=$(cd "$(dirname "$0")/.." && pwd)
examples=$clients/../../docs/examples
mkdir -p "$1"
work=$(realpath "$1")
shift

# The files of a package that git has, or would take.
unpack() {
    rm -rf "${work:?}/$1-source"
    mkdir -p "$work/$1-source" "$work/$1"
    git -C "$clients/$1" ls-files -co --exclude-standard | tar -cC "$clients/$1" -T - | tar -xC "$work/$1-source"
    for licence in LICENSE-APACHE LICENSE-MIT; do
        cmp "$clients/../$licence" "$work/$1-source/$licence"
    done
    cd "$work/$1-source"
}

install_python() {
    python3 -m pip wheel -q --disable-pip-version-check --no-deps .
    python3 -m pip install -q --disable-pip-version-check --no-index --upgrade --target "$work/python" ./*.whl
    ruff check -q .
    cd "$work"
    export PYTHONPATH=$work/python
    mypy --strict -p eccd
    mypy --strict "$clients/tests/drivers/driver.py" "$examples/pseudonymize.py"
}

install_go() {
    cp "$clients/tests/drivers/driver.go" "$work/go"
    gofmt -l . "$work/go/driver.go" | (! grep .)
    # With one set of flags the standard library is compiled once.
    GOFLAGS="$(go env GOFLAGS) -race"
    export GOFLAGS
    go vet ./...
    staticcheck ./...
    go test -c -o "$work/go/tests"
    cd "$work/go"
    printf 'module driver\ngo 1.25\nrequire eccd v0.1.0\nreplace eccd => ../go-source\n' >go.mod
    go build -o driver
}

install_node() {
    npm install --silent --no-audit --no-fund
    PATH=$PWD/node_modules/.bin:$PATH
    npm run --silent lint
    npm pack --silent >/dev/null
    cd "$work/node"
    cp "$clients"/tests/{package.json,drivers/driver.ts,client.test.ts,visitor.mjs} "$examples"/*.ts "$clients/node/biome.json" .
    biome ci --error-on-warnings ./*.ts ./*.mjs
    rm -rf package-lock.json node_modules/eccd
    npm install --silent --no-audit --no-fund ../node-source/eccd-*.tgz
    tsc --strict --module nodenext --target es2023 --types node --skipLibCheck ./*.ts
}

(($#)) || set -- python go node
for language; do
    (
        unpack "$language"
        "install_$language"
    )
done
