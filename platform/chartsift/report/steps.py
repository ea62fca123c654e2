"""The steps that write the pages in reports/: `reports`, and each task's `evaluation_report`."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import duckdb
from filelock import FileLock

from chartsift.metrics.mistakes import ERRORS_JSON, Errors
from chartsift.pipeline.build import StepInputs
from chartsift.pipeline.jobs import PUBLISH
from chartsift.pipeline.sources import ACKNOWLEDGEMENTS, NOTE_SETTINGS, SURVEILLANCE_SETTINGS, Source
from chartsift.pipeline.step import step
from chartsift.pipeline.tables import ERRORS, EVALUATION_REPORT, REPORTS, WAREHOUSE
from chartsift.project import Project
from chartsift.report.data_summary import SiteState
from chartsift.report.evaluation_page import write_evaluation_page
from chartsift.report.events import check_is_current
from chartsift.report.pages import write_reports
from chartsift.report.site_state import seen_alerts
from chartsift.store.parquet import StoredTable
from chartsift.store.records import frame_documents
from chartsift.store.warehouse import open_warehouse, prefer_built_in

_CODE = ["report", "surveillance"]  # the latter holds the test homes' scores
OpenWarehouse = Callable[[], AbstractContextManager[duckdb.DuckDBPyConnection]]


@contextmanager
def published_warehouse(project: Project) -> Iterator[duckdb.DuckDBPyConnection]:
    """Open the warehouse and hold off its replacement, so that older pages never overwrite newer ones."""
    project.prepare()
    with FileLock(project.publish_lock), open_warehouse(project.warehouse) as db:
        prefer_built_in(db)
        check_is_current(db)
        yield db


def errors_in(table: StoredTable | None) -> list[Errors]:
    return frame_documents(table.read(), ERRORS_JSON) if table else []


@step(PUBLISH, [REPORTS], [WAREHOUSE, SURVEILLANCE_SETTINGS, NOTE_SETTINGS, ACKNOWLEDGEMENTS], _CODE)
def reports(
    inputs: StepInputs, warehouse: OpenWarehouse, folder: Path, failures: Source[dict[str, str]]
) -> StoredTable:
    """The pages and workbooks in reports/: each facility's, each resident's, and each task's findings."""
    seen, zone = seen_alerts(inputs.value(ACKNOWLEDGEMENTS).parent), inputs.value(NOTE_SETTINGS).time_zone
    site = SiteState(inputs.value(SURVEILLANCE_SETTINGS), seen, inputs.value(failures), zone)
    with warehouse() as db:
        write_reports(db, folder, site)
    return inputs.save({})


@step(PUBLISH, [EVALUATION_REPORT], [WAREHOUSE, SURVEILLANCE_SETTINGS], _CODE, optional=[ERRORS])
def evaluation_report(inputs: StepInputs, warehouse: OpenWarehouse, folder: Path) -> StoredTable:
    """The page that says how accurate the published model is, with examples of its mistakes."""
    version = inputs.table(WAREHOUSE).facts["versions"].get(inputs.task)
    errors = errors_in(inputs.find(ERRORS, version))
    with warehouse() as db:
        write_evaluation_page(db, folder, SiteState(inputs.value(SURVEILLANCE_SETTINGS)), inputs.task, errors)
    return inputs.save({}, model_version=version)
