"""Requests to an S3 bucket, each failure named for what the user can do about it.

None is a LakeError or a plain OSError, so trouble with the network is never taken for damage.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http import HTTPStatus
from typing import Any

import boto3
from botocore import exceptions
from botocore.config import Config

from bookemo.errors import BookemoError, InputError, TransientError

# A request gives up after about 65 s, which must stay below lease.LEASE_SECONDS less a heartbeat.
_CONFIG = Config(
    connect_timeout=5, read_timeout=15, retries={"mode": "standard", "total_max_attempts": 3}
)
_NETWORK_ERRORS = (
    exceptions.ConnectionError,
    exceptions.HTTPClientError,
    exceptions.IncompleteReadError,
    exceptions.FlexibleChecksumError,
)
_BUSY_CODES = ("RequestTimeout", "SlowDown", "429", "TooManyRequests")


class ChangedError(TransientError):
    """A conditional write that found the object other than expected."""


class Bucket:
    def __init__(self, name: str, lake: str) -> None:
        self._name, self._lake = name, lake

    def get(self, key: str, **options: str) -> dict[str, Any]:
        """The reply, with its whole `Body` as bytes. Raises FileNotFoundError if there is none."""
        with self._client() as client:
            reply: dict[str, Any] = client.get_object(Bucket=self._name, Key=key, **options)
            return reply | {"Body": reply["Body"].read()}

    def tail(self, key: str, size: int) -> bytes:
        with self._client() as client:
            try:
                reply = client.get_object(Bucket=self._name, Key=key, Range=f"bytes=-{size}")
            except exceptions.ClientError as error:
                if _status(error) == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                    return b""  # an empty object has no last bytes
                raise
            return bytes(reply["Body"].read())

    def put(self, key: str, content: bytes, **conditions: str) -> str:
        """One request, so the object is replaced whole or not at all. Returns its ETag."""
        with self._client() as client:
            reply = client.put_object(Bucket=self._name, Key=key, Body=content, **conditions)
            return str(reply["ETag"])

    def delete(self, key: str) -> None:
        with self._client() as client:
            client.delete_object(Bucket=self._name, Key=key)

    def objects(self, prefix: str) -> list[dict[str, Any]]:
        with self._client() as client:
            pages = client.get_paginator("list_objects_v2").paginate(
                Bucket=self._name, Prefix=prefix
            )
            return [entry for page in pages for entry in page.get("Contents", ())]

    @contextmanager
    def _client(self) -> Iterator[Any]:
        variables = frozenset(item for item in os.environ.items() if item[0].startswith("AWS_"))
        try:
            yield _client_for(variables)
        except exceptions.ClientError as error:
            raise self._explain(error) from None
        except _NETWORK_ERRORS as error:
            raise TransientError(
                f"The lake {self._lake} cannot be reached ({error}). "
                "Check the network and AWS_ENDPOINT_URL, and try again."
            ) from None
        except (exceptions.NoCredentialsError, exceptions.PartialCredentialsError):
            raise InputError(
                f"There are no credentials for the lake {self._lake}. Set AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY, or AWS_PROFILE; for an EC2 instance's role, set "
                "AWS_EC2_METADATA_DISABLED=false."
            ) from None
        except (exceptions.BotoCoreError, ValueError) as error:
            raise InputError(
                f"The lake {self._lake} cannot be opened ({error}). Check the AWS_* variables."
            ) from None

    def _explain(self, error: exceptions.ClientError) -> BookemoError | FileNotFoundError:
        code, status = error.response.get("Error", {}).get("Code"), _status(error)
        if code == "NoSuchKey":
            return FileNotFoundError(f"The lake {self._lake} has no such file.")
        if code == "NoSuchBucket":
            return InputError(
                f"There is no bucket {self._name} for the lake {self._lake}. "
                "Create it first, or check AWS_ENDPOINT_URL."
            )
        if status in (HTTPStatus.PRECONDITION_FAILED, HTTPStatus.CONFLICT):
            return ChangedError(f"A file of the lake {self._lake} changed meanwhile. Try again.")
        if code in _BUSY_CODES or (
            status >= HTTPStatus.INTERNAL_SERVER_ERROR and status != HTTPStatus.NOT_IMPLEMENTED
        ):
            return TransientError(f"The server of {self._lake} failed ({code}). Try again later.")
        return InputError(
            f"The server of {self._lake} refused a request ({code}). Check AWS_ENDPOINT_URL, the "
            "region and the credentials, which must be allowed to list, get, put and delete there."
        )


def _status(error: exceptions.ClientError) -> int:
    return int(error.response["ResponseMetadata"]["HTTPStatusCode"])


@cache
def _client_for(variables: frozenset[tuple[str, str]]) -> Any:
    """Every task opens the lake anew, and would otherwise make its own client and connection."""
    # boto3 itself reads only AWS_DEFAULT_REGION.
    return boto3.Session(region_name=dict(variables).get("AWS_REGION")).client("s3", config=_CONFIG)
