"""Takes a correction of a fact into the warehouse at once, without the sensors' waits for quiet and for training."""

import logging
import threading
from collections.abc import Sequence
from pathlib import Path

from chartsift.core.errors import describe
from chartsift.graph import staleness_of
from chartsift.pipeline.jobs import SERVE
from chartsift.pipeline.staleness import Staleness
from chartsift.pipeline.tables import CORRECTIONS, REPORTS, WAREHOUSE
from chartsift.project import Project
from chartsift.sensors.direct_runs import DirectRuns
from chartsift.store.parquet import Table

log = logging.getLogger(__name__)
_PAUSE_SECONDS = 10  # the static copies wait for a pause, since no warehouse can be published while they are written


class QuickPublisher:
    """A thread that runs the steps from the file of corrections to the reports, each time that it is asked."""

    def __init__(self, project: Project) -> None:
        self._root: Path = project.root
        self._runs = DirectRuns(project, log.debug)
        self._asked, self._is_working = threading.Event(), False
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return self._asked.is_set() or self._is_working

    def request(self) -> None:
        self._asked.set()

    def _work(self) -> None:
        while self._asked.wait():
            self._is_working = True
            self._asked.clear()
            is_published = self._build([CORRECTIONS, WAREHOUSE])
            self._is_working = False
            if is_published and not self._asked.wait(_PAUSE_SECONDS):
                self._build([REPORTS])

    def _build(self, tables: Sequence[Table]) -> bool:
        """Build the stale ones of some tables' steps, in turn. What cannot be built now is left to the sensors."""
        try:
            for table in tables:
                state = staleness_of(Project(self._root))
                step = state.graph.writer(table)
                if table == WAREHOUSE and _is_reading_notes(state):
                    return False
                if state.stale([step]) and self._runs.start(state, [step], ()):
                    return False
        except Exception as error:  # the thread must live on
            log.error(describe(error))
            return False
        return True


def _is_reading_notes(state: Staleness) -> bool:
    """Tell whether some published results point into notes that have changed, so that no warehouse can be built."""
    return any(
        name in (step.name, *(state.graph.writer(table).name for table in step.aligned_with))
        for step in state.graph.steps
        if step.monthly and (step.job != SERVE or state.published(step.task))
        for part in state.parts(step, state.published(step.task))
        for name in state.changed(step, part)
    )
