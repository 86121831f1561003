# Start a worker, then deploy from the folder that holds books.txt and bookemo.toml:
#   prefect worker start --pool bookemo --type process --install-policy never --limit 2
#   prefect deploy --all
# docs/operations.md has the rest.
name: bookemo

build:
  - bookemo.flows.scheduling.describe_deployment:
      id: here

# Without this a worker would run each night in a temporary folder, and relative paths with it.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: "{{ here.folder }}"

deployments:
  - name: nightly-worker  # `bookemo serve` has "nightly"
    entrypoint: bookemo.flows.nightly.refresh
    schedules:
      - cron: "{{ here.cron }}"
        timezone: "{{ here.timezone }}"
    # No concurrency_limit: the lake's lock keeps runs apart, and a killed run cannot keep that.
    work_pool:
      name: bookemo
      job_variables:
        env: "{{ here.env }}"
