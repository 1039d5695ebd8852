"""The Helm chart. No Kubernetes runs here, but the programs that it describes do."""

import json
import re
import shutil
import subprocess

import pytest
import yaml
from harness import BIN, ROOT, Cli, needs
from processes import Process
from test_access import issue

pytestmark = needs("helm")
CHART = ROOT / "deploy/helm/whorl"
REQUIRED = {
    "image": "whorl:0",
    "secrets": {name: name.lower() for name in ("database", "key", "routerTls", "access")},
}


def helm(*arguments, **values):
    command = ["helm", *arguments, CHART, "--kube-version=1.30.0", "--values=-"]
    return subprocess.run(
        command, input=json.dumps(REQUIRED | values), capture_output=True, text=True
    )


def render(**values):
    """The objects by kind and name."""
    result = helm("template", "afis", "--namespace=police", **values)
    assert result.returncode == 0, result.stderr
    objects = filter(None, yaml.safe_load_all(result.stdout))
    return {(one["kind"], one["metadata"]["name"]): one for one in objects}


def pod_of(workload):
    return workload["spec"]["template"]["spec"]


def test_it_passes_the_linter():
    result = helm("lint", "--strict")
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"image": ""}, "set image"),
        ({"secrets": {"access": ""}}, "set every name under secrets"),
        ({"router": {"shards": 3}}, "one of nodes.layouts"),
    ],
)
def test_a_mistaken_value_is_refused(values, cause):
    assert cause in helm("template", "afis", **values).stderr


def test_two_layouts_stand_side_by_side_and_the_router_takes_one():
    objects = render(nodes={"layouts": [2, 3]}, router={"shards": 3})
    workloads = {
        name: one for (kind, name), one in objects.items() if kind in ("StatefulSet", "Deployment")
    }
    assert len(workloads) == 6
    for name, workload in workloads.items():
        for selector in (
            objects["Service", name]["spec"]["selector"],
            objects["PodDisruptionBudget", name]["spec"]["selector"]["matchLabels"],
        ):
            chosen = [
                one
                for one in workloads.values()
                if selector.items() <= one["spec"]["template"]["metadata"]["labels"].items()
            ]
            assert chosen == [workload]
    routes = " ".join(f"afis-shard-{k}-of-3.police.svc:50051" for k in range(3))
    assert f"--route-to={routes}" in pod_of(workloads["afis-router"])["containers"][0]["args"]


def test_the_pods_commands_make_a_cluster(cluster, prints, tmp_path):
    """Each volume becomes a folder, and each address one on loopback."""
    objects = render(nodes={"layouts": [1]}, router={"shards": 1})
    issue(tmp_path, "public-ca")
    issue(tmp_path, "public", "public-ca", "IP:127.0.0.1")
    token = Cli()(
        "token", "create", "ann", "--roles", "all", "--access-file", tmp_path / "access"
    ).stdout
    secrets = {
        "database": {},
        "key": {"key": cluster.folder / "gallery.key"},
        "routertls": {"tls.crt": tmp_path / "public.pem", "tls.key": tmp_path / "public.key"},
        "access": {"access": tmp_path / "access"},
    }
    for part in "node", "router":
        certificate = objects["Certificate", f"afis-{part}"]["spec"]
        stem = cluster.folder / certificate["dnsNames"][0]
        secrets[certificate["secretName"]] = {
            "ca.crt": cluster.folder / "ca.pem",
            "tls.crt": f"{stem}.pem",
            "tls.key": f"{stem}.key",
        }
    login = (
        f"{cluster.database.conninfo(cluster.name)} user=whorl password={cluster.database.password}"
    )

    def start(kind, name, node_address=""):
        pod = pod_of(objects[kind, name])
        [container] = pod["containers"]
        arguments = "\n".join(container["args"])
        volumes = {one["name"]: secrets[one["secret"]["secretName"]] for one in pod["volumes"]}
        for mount in container["volumeMounts"]:
            folder = tmp_path / name / mount["name"]
            folder.mkdir(parents=True)
            for file, source in volumes.get(mount["name"], {}).items():
                shutil.copy(source, folder / file)
            arguments = arguments.replace(f"={mount['mountPath']}", f"={folder}")
        arguments = re.sub(r"listen=.*", "listen=127.0.0.1:0", arguments)
        arguments = arguments.replace("afis-shard-0-of-1.police.svc:50051", node_address)
        variables = {container["env"][0]["name"]: login}
        process = Process(
            [BIN / container["command"][0], *arguments.split("\n")],
            tmp_path / f"{name}.log",
            variables,
        )
        cluster.started.append(process)
        process.wait_until(lambda: "ready: " in process.log.read_text())
        return process, re.search(r"listening on 127.0.0.1:(\d+)", process.log.read_text())[1]

    _, node_port = start("StatefulSet", "afis-shard-0-of-1")
    router, port = start("Deployment", "afis-router", f"localhost:{node_port}")
    whorl = Cli(f"127.0.0.1:{port}", WHORL_TOKEN=token, WHORL_CA_FILE=tmp_path / "public-ca.pem")
    whorl("enroll", "--id", "ann", prints / "1_1.ist")
    assert whorl.json("identify", prints / "1_2.ist")["candidates"][0]["subject_id"] == "ann"
    assert '"caller":"ann"' in router.log.read_text()
