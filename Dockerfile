# Any Debian or Ubuntu image with Python 3.11.5 or later and its venv module will do.
ARG BASE=python:3.11-slim-bookworm
FROM ${BASE}

# The sources are mounted, not copied, so that the image holds them once.
RUN --mount=type=bind,target=/source \
    python3 -m venv /opt/bookemo \
    && /opt/bookemo/bin/pip install --no-cache-dir --disable-pip-version-check \
        -c /source/constraints.txt /source \
    && cp /source/prefect.yaml /opt/bookemo/ \
    && useradd --uid 1000 --create-home bookemo \
    && install -d -o bookemo -g bookemo /data

# PREFECT_HOME is set so that `--user` with any other id works too.
ENV PATH=/opt/bookemo/bin:$PATH \
    PREFECT_HOME=/tmp/prefect \
    DO_NOT_TRACK=1 \
    PREFECT_SERVER_ANALYTICS_ENABLED=false \
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY=false

USER 1000:1000
# The lake (data_lake), books.txt, inbox and bookemo.toml.
VOLUME /data
WORKDIR /data
ENTRYPOINT ["bookemo"]
CMD ["--help"]
