import os
import shutil
import uuid

import pytest

from tests.cluster.servers import BUCKET, aws_variables, seaweedfs


@pytest.fixture(scope="session")
def endpoint(tmp_path_factory):
    """An S3 server, and an environment that knows of no other."""
    if not shutil.which("weed"):
        pytest.skip("seaweedfs' `weed` is not on PATH; .ci/install-seaweedfs installs it")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in aws_variables("http://127.0.0.1").items():
            patch.setenv(name, value)
        with seaweedfs(tmp_path_factory.mktemp("seaweedfs")) as address:
            patch.setenv("AWS_ENDPOINT_URL", address)
            yield address


@pytest.fixture
def lake(endpoint):
    return f"s3://{BUCKET}/{uuid.uuid4().hex[:8]}/lake"
