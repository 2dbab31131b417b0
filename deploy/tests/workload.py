"""The example pods' commands log in and sign, with a stored key in the place of the cluster's."""

import json
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

import yaml
from harness import DEPLOY, PROGRAMS, Eccd, Site, make_certificate, wait_until

ISSUER = "https://cluster.invalid"
build = ["kustomize", "build", DEPLOY / "kubernetes/workload"]
objects = {it["kind"]: it for it in yaml.safe_load_all(subprocess.check_output(build))}

with Site() as site:
    make_certificate(site.path)
    tls = [f"--tls-cert={site.path}/tls.crt", f"--tls-key={site.path}/tls.key"]
    eccd = Eccd(site, *tls)
    server = {"ECCCTL_SERVER": f"https://{eccd.address}"}

    def eccctl(line: str, *words: str, token: str | Path = "eccd/admin.token") -> str:
        access = ["--tls-ca=ca.crt", f"--token-file={token}"]
        command = [PROGRAMS / "eccctl", *access, *line.split(), *words]
        return subprocess.check_output(command, cwd=site.path, env=server, text=True)

    def mount(volume: dict[str, Any], workload: dict[str, Any]) -> Path:
        """Makes a volume as the kubelet would."""
        directory = site.path / f"{workload['kind']}-{volume['name']}"
        directory.mkdir(exist_ok=True)
        for source in volume.get("projected", {}).get("sources", []):
            if wish := source.get("serviceAccountToken"):
                namespace = workload["metadata"]["namespace"]
                account = workload["spec"]["template"]["spec"]["serviceAccountName"]
                claims = {
                    "iss": ISSUER,
                    "aud": [wish["audience"]],
                    "sub": f"system:serviceaccount:{namespace}:{account}",
                    "exp": int(time.time()) + wish["expirationSeconds"],
                }
                jwt = eccctl("jwt sign --key=cluster --claims", json.dumps(claims))
                (directory / wish["path"]).write_text(jwt.strip())
            else:
                assert source == {"configMap": {"name": "eccd-ca"}}
                shutil.copy(site.path / "ca.crt", directory)
        return directory

    def container(kind: str, name: str) -> tuple[list[str], dict[str, str]]:
        """Its command and its environment, with the paths of this machine."""
        pod = objects[kind]["spec"]["template"]["spec"]
        containers = pod["containers"] + pod.get("initContainers", [])
        found = next(it for it in containers if it["name"] == name)
        volumes = {it["name"]: mount(it, objects[kind]) for it in pod["volumes"]}
        paths = {it["mountPath"]: volumes[it["name"]] for it in found["volumeMounts"]}

        def here(text: str) -> str:
            for inside, outside in (paths | {"/usr/bin": PROGRAMS}).items():
                text = text.replace(inside, str(outside))
            return text

        settings = objects["ConfigMap"]
        reference = {"name": settings["metadata"]["name"]}
        assert found["envFrom"] == [{"configMapRef": reference}]
        variables = {name: here(value) for name, value in settings["data"].items()}
        return list(map(here, found["command"])), variables | server

    for key in ["cluster", "billing-invoices"]:
        eccctl(f"keys create {key} --algorithm=ecdsa-p256")
    (site.path / "jwks.json").write_text(eccctl("keys jwks cluster"))
    eccctl(
        f"roles create billing --keys=billing-* --jobs=sign --issuer={ISSUER}",
        "--audience=eccd",
        "--subject=system:serviceaccount:billing:signer",
        "--jwks=jwks.json",
    )
    command, variables = container("Job", "sign")
    (site.path / "sig").write_bytes(subprocess.check_output(command, env=variables))
    eccctl("verify --key=billing-invoices --message=hello --signature-file=sig")

    command, variables = container("Deployment", "first-login")
    subprocess.run(command, env=variables, check=True)
    token = site.path / "Deployment-token/token"
    first = token.read_text()
    command, variables = container("Deployment", "login")
    sidecar = site.start("sidecar", *command, env=variables)
    wait_until("the sidecar's token", lambda: token.read_text() != first)
    eccctl("sign --key=billing-invoices --message=hello", token=token)
    sidecar.terminate()
    assert sidecar.wait(60) == 0
    print("the example pods log in and sign")
