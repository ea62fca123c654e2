"""Records why a step failed, without note text, and says which failures still stand."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from chartsift.core.errors import UserError, describe
from chartsift.core.files import read_json, write_json
from chartsift.pipeline.staleness import Staleness
from chartsift.pipeline.step import Step
from chartsift.project import Project


@contextmanager
def recording_failure(staleness: Staleness, step: Step) -> Iterator[None]:
    """Turn any error of a step into a UserError, and keep its message until the step succeeds."""
    record = _record(staleness, step)
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        if type(error).__module__.startswith("dagster"):  # a cancelled run
            raise
        message = describe(error)
        with suppress(OSError, UserError):  # the disk may be full, or the settings invalid
            write_json(record, {"message": message, "inputs": staleness.wanted([step])})
        raise UserError(message) from None
    record.unlink(missing_ok=True)


def has_failures(project: Project) -> bool:
    """Say, without looking at the graph, whether any step has failed since it last succeeded."""
    return any(_folder(project).glob("*.json"))


def open_failures(staleness: Staleness, steps: Iterable[Step] | None = None) -> dict[Step, str]:
    """Return the message of each step, of all or of these, that is stale because it failed on today's inputs."""
    records = ((step, read_json(_record(staleness, step))) for step in steps or staleness.graph.steps)
    return {
        step: record["message"]
        for step, record in records
        if record and staleness.stale_parts(step) and record["inputs"] == staleness.wanted([step])
    }


def _record(staleness: Staleness, step: Step) -> Path:
    return _folder(staleness.project) / f"{step.name.replace('/', '.')}.json"


def _folder(project: Project) -> Path:
    return project.cache / "failures"
