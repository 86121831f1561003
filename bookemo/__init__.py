"""What books make their readers feel."""

import os
from typing import TYPE_CHECKING, Any

# Each library reads its switch on import, so these are set before any of them loads.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "GX_ANALYTICS_ENABLED": "false",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "AWS_EC2_METADATA_DISABLED": "true",
}.items():
    os.environ.setdefault(_name, _value)

if TYPE_CHECKING:
    from bookemo.api import Lake, score

__version__ = "0.1.0"
__all__ = ["Lake", "score"]


def __getattr__(name: str) -> Any:
    """Load the interface on first use, so that `bookemo --help` does not wait for Arrow."""
    if name in __all__:
        from bookemo import api

        return getattr(api, name)
    raise AttributeError(f"module 'bookemo' has no attribute {name!r}")
