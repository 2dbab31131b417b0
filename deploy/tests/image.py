"""The image's files are enough to run in: as its user, with only the data directory writable."""

import json
import subprocess

from harness import DEPLOY, PROGRAMS, Site, fetch, free_address, wait_until

with Site() as site:
    root, address = site.path / "root", free_address()
    subprocess.run([DEPLOY / "container/assemble.sh", PROGRAMS, root], check=True)
    inside = ["chroot", "--userspec=65532:65532", root]
    ports = [f"--listen={address}", "--metrics-listen=127.0.0.1:0"]
    site.start("eccd", *inside, "/usr/bin/eccd", "--data-dir=/var/lib/eccd", *ports)
    wait_until("eccd", lambda: fetch(f"http://{address}/readyz"))

    token = (root / "var/lib/eccd/admin.token").read_text().strip()
    key = {"name": "image", "algorithm": "ed25519"}
    assert json.loads(fetch(f"http://{address}/v1/keys", key, token))["name"] == "image"
    access = [f"--server={address}", "--token-file=/var/lib/eccd/admin.token"]
    listing = [*inside, "/usr/bin/eccctl", *access, "keys", "list"]
    assert "image" in subprocess.check_output(listing, text=True)

    eccd, backup = [*inside, "/usr/bin/eccd"], "/var/lib/eccd/backup.db"
    subprocess.run([*eccd, "backup", backup, "--data-dir=/var/lib/eccd"], check=True)
    restore = [*eccd, "restore", backup, "--data-dir=/var/lib/eccd/restored"]
    assert "1 key" in subprocess.check_output(restore, text=True)
    print("eccd and eccctl run in the image's files")
