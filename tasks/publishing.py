"""Tasks that check and publish. They run in the flow's own process, which holds the lock."""

from pathlib import Path

from prefect import task

from bookemo.lake.memory import release_memory
from bookemo.lake.runs import Run
from bookemo.lake.store import Shard, Store
from bookemo.quality.checker import Checker
from bookemo.quality.publishing import publish_scores
from bookemo.tasks.options import named


@task(**named("Check and publish scores", per_shard=True))
def publish_shard(run: Run, checker: Checker, shard: Shard) -> None:
    if bad := publish_scores(Store(run.lake), shard, run.run_id, checker):
        run.warnings.append(f"{bad} reviews of {shard} have no scores: see quarantine.")
    release_memory()


@task(**named("Apply trained models"))
def apply_trained_models(run: Run) -> None:
    from bookemo.evaluation.custom import update_custom_scores
    from bookemo.evaluation.genres import predict_missing_genres

    with run.timing("custom_scores"):
        run.count("custom_scores", kept=update_custom_scores(Store(run.lake)))
    with run.timing("genres"):
        run.count("genres", kept=predict_missing_genres(Store(run.lake)))


@task(**named("Profile books"))
def profile_books(run: Run) -> None:
    from bookemo.profiles.aggregate import publish_profiles

    with run.timing("profiles"):
        result = publish_profiles(Store(run.lake), run.run_id, run.started_at)
    run.count("profiles", kept=result.changed, details={"books": result.books})
    run.moved = [f"{move.title or move.book_id}: {move.what}" for move in result.moved]


@task(**named("Find similar books"))
def find_similar_books(run: Run) -> None:
    from bookemo.discovery.index import publish_similar

    with run.timing("similar"):
        run.count("similar", kept=publish_similar(Store(run.lake)))


@task(**named("Write the report"))
def publish_report(run: Run, folder: Path | None) -> None:
    from bookemo.report.site import write_report

    with run.timing("report"):
        run.report = write_report(Store(run.lake), folder)


@task(**named("Add this run to the report"))
def add_run_to_report(lake: str, folder: Path) -> None:
    """Only the run history is rewritten, now that the run's own rows are in it."""
    from bookemo.report.site import write_report

    write_report(Store(lake), folder)


@task(**named("Rewrite the report"))
def rewrite_reports(run: Run, folder: Path | None) -> None:
    """Rewrite the reports that exist, in the lake's usual place and the configured one."""
    from bookemo.report.folder import MANIFEST
    from bookemo.report.site import default_folder, write_report

    store = Store(run.lake)
    for place in filter(None, {default_folder(store), folder}):
        if (place / MANIFEST).exists():
            run.report = write_report(store, place)
