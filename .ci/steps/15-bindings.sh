# The committed bindgen output matches the headers of the core and the lab.
committed=$(mktemp -d)
trap 'rm -rf "$committed"' EXIT
cp -r ffi/src/sys core-c/lab/rust/sys.rs "$committed"
source .ci/without-core.sh
cargo check "${without_core[@]}" --locked -p eccd-ffi --features bindgen
cargo check "${only_without_core[@]}" --locked -p eccd-lab --features bindgen
if ! diff -ru "$committed/sys" ffi/src/sys || ! diff -u "$committed/sys.rs" core-c/lab/rust/sys.rs; then
    echo "the bindings were stale; commit the files that have just been regenerated" >&2
    exit 1
fi
