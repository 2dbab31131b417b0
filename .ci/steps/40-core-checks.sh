# Constant time, wiping, limb bounds, sanitizers and clang-tidy: docs/internals/constant-time.md.
# cargo optimises the core in every profile, so the test build's library is the release code.
library=$(find "$PWD/target/debug/build" -path '*/eccd-core-*/out/libecc.a' -printf '%T@ %p\n' 2>/dev/null |
    sort -n | tail -n 1 | cut -d ' ' -f 2- || true)
make -C core-c/tests -j "$(nproc)" BUILD="$PWD/target/core-checks" ${library:+RELEASE_LIB="$library"}
