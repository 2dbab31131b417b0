# The crates of `cargo package` give working programs outside the checkout, and the core's crate
# installs as a C library. Dependencies and the compiled C come from the test step.
checkout=$PWD
work=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$work"' EXIT

built_from=$(cargo tree --locked -p eccd -p eccctl --edges normal,build --prefix none)
if grep -E '^(clang-sys|bindgen|aws-lc-sys) ' <<<"$built_from"; then
    echo "installing would need more than Rust and a C compiler" >&2
    exit 1
fi

if cargo tree --locked -p eccd --edges normal,build --prefix none | grep -E '^eccd-(lab|bench) '; then
    echo "the server depends on the lab or the benchmarks" >&2
    exit 1
fi

features=$(cargo tree --locked --workspace --edges normal,build --prefix none --format '{p} {f}')
if grep fixed-randomness <<<"$features"; then
    echo "only tests may turn on fixed-randomness" >&2
    exit 1
fi

if cargo tree --locked -p eccctl --edges normal,build --prefix none | grep -E '^(sqlx|tokio-postgres) '; then
    echo "the tool depends on a database" >&2
    exit 1
fi

declare -A crates=([core-c]=eccd-core [core-c/lab]=eccd-lab [ffi]=eccd-ffi [ffi/bench]=eccd-bench [proto]=eccd-proto [service]=eccd [cli]=eccctl
    [service/engine]=eccd-engine [service/flags]=eccd-flags)
version=$(cargo pkgid -p eccd | sed 's/.*[@#]//')
cargo package --locked --no-verify --allow-dirty "${crates[@]/#/--package=}"

# The same workspace around the unpacked crates, so that dependencies keep their features.
cp -r --parents Cargo.toml Cargo.lock loadtest service/testing "$work"
echo '[patch.crates-io]' >>"$work/Cargo.toml"
for directory in "${!crates[@]}"; do
    crate=${crates[$directory]}
    tar -xzf "target/package/$crate-$version.crate" -C "$work"
    for licence in LICENSE-*; do
        cmp "$licence" "$work/$crate-$version/$licence"
    done
    sed -i "s|\"$directory\"|\"$crate-$version\"|" "$work/Cargo.toml"
    echo "$crate.path = \"$crate-$version\"" >>"$work/Cargo.toml"
done

# Compiling the core again would take minutes. Its crate has the same files, and they include
# nothing from outside it.
core=$work/eccd-core-$version
same_files() {
    git ls-files "$1" "${@:2}" ':!:*/Cargo.toml' | while read -r file; do
        cmp "$file" "$work/${crates[$1]}-$version/${file#"$1"/}"
    done
}
same_files core-c ':!:core-c/lab'
same_files core-c/lab
make -s -C "$core" -j "$(nproc)" BUILD="$work/preprocessed" CFLAGS=-E AR=true
newest() {
    find "$checkout/target/debug/build" -path "$1" -printf '%T@ %p\n' | sort -n | tail -n 1 | cut -d ' ' -f 2-
}
library=$(newest '*/eccd-core-*/out/libecc.a')
lab_library=$(newest '*/eccd-lab-*/out/libecc_lab.a')

make -s -C "$core" install LIBRARY="$library" PREFIX=/opt/ecc DESTDIR="$work/root"
ecc_config() {
    PKG_CONFIG_LIBDIR=$work/root/opt/ecc/lib/pkgconfig PKG_CONFIG_SYSROOT_DIR=$work/root pkg-config "$@" ecc
}
ecc_config --exact-version "$version" --print-errors
read -ra flags < <(ecc_config --cflags --libs)
cc -std=c11 -Wall -Wextra -Werror "$core/examples/hash_to_curve.c" "${flags[@]}" -o "$work/example"

cd "$work"
links="target.$(rustc --print host-tuple).ecc"
# Asking for the examples turns on the features of the development dependencies, as the tests do.
PROTOC=/bin/false cargo build --offline --workspace --bin eccd --bin eccctl --examples \
    --target-dir "$checkout/target" \
    --config "$links.rustc-link-lib=['static=ecc']" \
    --config "$links.rustc-link-search=['$work/root/opt/ecc/lib']" \
    --config "${links}_lab.rustc-link-lib=['static=ecc_lab']" \
    --config "${links}_lab.rustc-link-search=['${lab_library%/*}']"
mkdir bin
cp "$checkout"/target/debug/{eccd,eccctl} bin

# Only the tool may hold the lab, even where the two programs are built together.
lab_symbols() { nm "$1" | grep -cE ' ecc_(\w+_)?lab_' || true; }
if (($(lab_symbols bin/eccctl) == 0 || $(lab_symbols bin/eccd) > 0)); then
    echo "the lab's symbols must be in eccctl and not in eccd" >&2
    exit 1
fi
bin/eccctl lab --check sidh-751
make -s -C "$core" uninstall PREFIX=/opt/ecc DESTDIR="$work/root"
[[ -z $(find root -type f) ]]
rm -r ./*-"$version"

export ECCD_DATA_DIR=$work/data
bin/eccd --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0 --log-format json 2>log &
server=$!
until ECCCTL_SERVER=$(grep -Po '"url":"\K[^"]+' log); do
    kill -0 "$server"
    sleep 0.1
done
export ECCCTL_SERVER
bin/eccctl keys create packaged
bin/eccctl pubkey --key packaged --out public.pem
bin/eccctl sign --key packaged Cargo.lock --out signature
bin/eccctl verify --local --public-key-file public.pem --signature-file signature Cargo.lock
./example packaged alice bob carol >from-c
printf '%s\n' alice bob carol |
    bin/eccctl hash-to-curve --suite edwards25519_XMD:SHA-512_ELL2_RO_ --dst packaged --lines - | diff - from-c
