# Installs the Debian, conda-forge, Python and npm packages that the later steps use.
mapfile -t packages <.ci/debian-packages.txt
installed=$(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>/dev/null | grep -cx installed || true)
if ((installed != ${#packages[@]})); then
    apt-get update -q
    DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${packages[@]}"
fi
if [[ ! -x $ECC_OPENSSL ]]; then
    micromamba create -qy -p "$CI_TOOLS/openssl" -c conda-forge openssl=3.6
fi
if [[ ! -x $CI_TOOLS/conda/bin/kube-apiserver ]]; then
    micromamba create -qy -p "$CI_TOOLS/conda" -c conda-forge \
        buf cosign etcd grpcurl kubernetes-server kustomize staticcheck vault
fi
mkdir -p "$CI_TOOLS/bin"
ln -sf "$CI_TOOLS"/conda/bin/{buf,cosign,etcd,grpcurl,kube-apiserver,kustomize,staticcheck,vault} "$CI_TOOLS/bin"
python3 -m venv "$CI_TOOLS/venv"
"$CI_TOOLS/venv/bin/pip" install -q --disable-pip-version-check -r .ci/python-packages.txt
npm install --silent --no-audit --no-fund --prefix "$CI_TOOLS/node" @noble/curves@2
