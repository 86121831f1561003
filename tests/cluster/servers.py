"""A real S3 server and a real Dask cluster, as processes on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

BUCKET = "lakes"
_START_SECONDS = 120
_PARTS = ("master", "volume", "filer", "s3")


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in sockets]


def wait_for(condition, what):
    deadline = time.monotonic() + _START_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.05)
    return result


@contextmanager
def process(*command, log, **options):
    with (
        log.open("w") as output,
        subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=subprocess.STDOUT, **options
        ) as running,
    ):
        try:
            yield running
        finally:
            running.kill()


def aws_variables(endpoint):
    return {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "test-key",
        "AWS_SECRET_ACCESS_KEY": "test-secret",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "BOTO_CONFIG": os.devnull,
    }


def s3_client(endpoint):
    return boto3.client(
        "s3",
        endpoint_url=endpoint,
        region_name="us-east-1",
        aws_access_key_id="test-key",
        aws_secret_access_key="test-secret",
        config=Config(retries={"total_max_attempts": 1}),
    )


@contextmanager
def seaweedfs(folder):
    """Gives the endpoint of a server with one empty bucket."""
    keys = [{"accessKey": "test-key", "secretKey": "test-secret"}]
    user = {"name": "test", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    names = [f"{part}.port{kind}" for part in _PARTS for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    options = ports | {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.electionTimeout": "1s",
        "master.volumeSizeLimitMB": 64,
        "volume.max": 32,
        "volume.minFreeSpace": 0,
        "filer.localSocket": "filer.sock",
        "s3": "true",
        "s3.config": "s3.json",
        "s3.localSocket": "s3.sock",
        "s3.port.iceberg": 0,
    }
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    client = s3_client(endpoint)

    def is_ready():
        assert server.poll() is None, (folder / "log").read_text()
        try:
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket=BUCKET)
            return client.put_object(Bucket=BUCKET, Key="ready", Body=b"ready")
        except (BotoCoreError, ClientError):
            return False

    flags = [f"-{name}={value}" for name, value in options.items()]
    # Growing the usual seven volumes at once stalls the first writes for 15 s.
    variables = os.environ | {"WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}
    with process("weed", "server", *flags, log=folder / "log", cwd=folder, env=variables) as server:
        wait_for(is_ready, "seaweedfs")
        yield endpoint
    for part in _PARTS:  # no option moves these
        Path(f"/tmp/seaweedfs-{part}-grpc-{ports[f'{part}.port.grpc']}.sock").unlink(
            missing_ok=True
        )


def dask_scheduler(folder, port):
    return process(
        *(sys.executable, "-m", "distributed.cli.dask_scheduler", "--host", "127.0.0.1"),
        *("--port", port, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
        log=folder / "scheduler.log",
        cwd=folder,
    )


def dask_worker(folder, address, name, **variables):
    return process(
        *(sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"),
        *("--name", name, "--nthreads", 1, "--no-nanny", "--local-directory", folder),
        *("--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
        log=folder / f"{name}.log",
        env=os.environ | variables,
        cwd=folder,
    )
