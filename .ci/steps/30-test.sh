# The README's test command, with the tests that need the tools and vectors installed here.
: "${ECC_VECTORS:?must name the directory of the published vectors; see docs/internals/testing.md}"
cargo test --locked --workspace -- --include-ignored
