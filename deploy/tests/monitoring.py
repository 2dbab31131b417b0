"""A real Prometheus scrapes eccd under load: every panel and recording rule has data."""

import contextlib
import functools
import json
import math
import re
import shutil
import urllib.error
import urllib.parse

from harness import DEPLOY, Eccd, Site, fetch, free_address, start_load, wait_until

# A scrape may well find the queue empty, and a CPU without IFMA has no 8-lane calls.
MAY_BE_ZERO = ("eccd_queued_jobs", "eccd_queued_bytes", 'lanes=~"8|16"')


def queries():
    dashboard = json.loads((DEPLOY / "grafana/dashboards/eccd.json").read_text())
    for panel in dashboard["panels"]:
        assert panel["targets"], panel["title"]
        for target in panel["targets"]:
            query = target["expr"].replace("$instance", ".+")
            labels = re.findall(r"{{(\w+)}}", target["legendFormat"])
            yield query.replace("$__rate_interval", "1m"), labels
    rules = (DEPLOY / "prometheus/recording.yml").read_text()
    yield from ((name, []) for name in re.findall(r"record: (\S+)", rules))


def has_data(address, query, labels):
    encoded = urllib.parse.urlencode({"query": query})
    answer = json.loads(fetch(f"http://{address}/api/v1/query?{encoded}"))
    return any(
        math.isfinite(value := float(series["value"][1]))
        and (value > 0 or any(word in query for word in MAY_BE_ZERO))
        and set(labels) <= set(series["metric"])
        for series in answer["data"]["result"]
    )


def start_prometheus(site, target):
    """With the shipped configuration, but for its target and a faster clock."""
    config = shutil.copytree(DEPLOY / "prometheus", site.path / "prometheus")
    (config / "targets/eccd.yml").write_text(f'- targets: ["{target}"]\n')
    main = config / "prometheus.yml"
    main.write_text(main.read_text().replace("_interval: 10s", "_interval: 1s"))
    address = free_address()
    flags = [f"--config.file={main}", f"--web.listen-address={address}"]
    site.start("prometheus", "prometheus", *flags, f"--storage.tsdb.path={config}/data")
    return address


with Site() as site:
    eccd = Eccd(site)
    prometheus = start_prometheus(site, eccd.metrics)
    common = [f"--server=http://{eccd.address}", "--mix=sign=4,exchange,hash,bad"]
    loads = [
        start_load(site, "singles", *common, "--rate=50"),
        start_load(site, "batches", *common, "--rate=500", "--batch=100"),
    ]

    url = f"http://{eccd.address}/v1"
    slow = {"name": "slow", "keys": [], "jobs": ["hash"], "rate": 1}
    slow = json.loads(fetch(f"{url}/tokens", slow, eccd.admin_token()))["token"]
    two_jobs = {"jobs": 2 * [{"hash": {"algorithm": "sha256", "message": ""}}]}
    refused = [
        (f"{url}/keys", None, "not-a-token"),
        (f"{url}/login", {"role": "absent"}),
        (f"{url}/batch", two_jobs, slow),
    ]

    def ask_after_refusals(query, labels):
        for request in refused:
            with contextlib.suppress(urllib.error.HTTPError):
                fetch(*request)
        return has_data(prometheus, query, labels)

    checked = list(queries())
    for query, labels in checked:
        wait_until(query, functools.partial(ask_after_refusals, query, labels))
    assert not has_data(prometheus, "eccd_no_such_metric", [])
    for load in loads:
        load.terminate()
        assert load.wait(60) == 0, "the load generator saw a wrong answer"
    print(f"{len(checked)} queries have data")
