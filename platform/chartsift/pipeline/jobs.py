"""The jobs that steps belong to. A job is what one Dagster run builds and what one sensor watches."""

from typing import NamedTuple


class Job(NamedTuple):
    """A group of steps that are rebuilt together."""

    name: str  # Dagster's; the two speeds of learning share one
    description: str
    activity: str  # what `run` prints when it starts
    sensor: str
    lane: str = "notes"  # one run at a time goes in each lane
    by_task: bool = False  # whether each task gets runs of its own


INGEST = Job(
    "ingest", "Reads the notes folder, the roster, the vocabulary and the corrections.", "Reading notes", "new_notes"
)
SECTION = Job("section", "Cuts the notes of some months into sections.", "Finding sections", "changed_months")
LEARN = Job("learn", "Trains, scores and picks a task's champion.", "learning", "changed_labels", "learn", True)
# These steps take long, so nothing waits for them: the other steps go on with their last results.
LEARN_SLOWLY = Job("learn", "Redoes silver labels and the review queue.", "learning", "quiet_labels", "slow", True)
SERVE = Job("serve", "Runs a task's champion over some months.", "extracting", "unread_months", by_task=True)
PUBLISH = Job("publish", "Builds the warehouse and the reports.", "Publishing", "new_results")
