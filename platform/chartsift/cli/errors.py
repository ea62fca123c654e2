"""`chartsift errors`: groups a checklist's training errors into themes, and drafts a rule for each."""

from typing import Annotated, Any

import typer

from chartsift.cli.options import ProjectOption
from chartsift.cli.output import JsonOption, print_json, show
from chartsift.cli.run import bring_up_to_date
from chartsift.core.errors import UserError
from chartsift.core.example import in_split
from chartsift.kinds import kind_of
from chartsift.kinds.checklist.answerer import checkpoint_answerer
from chartsift.kinds.checklist.error_themes import error_report
from chartsift.labels.split import training_part
from chartsift.pipeline.stored import champion_of, stored_gold


def errors(
    task: str,
    project: ProjectOption,
    themes: Annotated[int, typer.Option(metavar="N", min=1, help="How many of the largest themes to measure.")] = 5,
    as_json: JsonOption = False,
) -> None:
    """Group a checklist's training errors into themes, draft a rule for each, and measure it on validation data."""
    if not kind_of(project.task(task)).drafts_rules:
        raise UserError(f"`{task}` is no checklist. `chartsift review {task}` lists its likely errors.")
    bring_up_to_date(project, task)
    gold = stored_gold(project, task)
    training, validation = in_split(training_part(gold.examples), "train"), in_split(gold.examples, "validation")
    if not training:
        raise UserError(f"`{task}` has no training labels. Add gold to gold/{task}/.")
    champion = champion_of(project, task)
    if gold.task.item_options.keys() != champion.card.task.item_options.keys():
        raise UserError(f"The pinned version of `{task}` has other items than its task file. Clear the pin.")
    report = error_report(checkpoint_answerer(champion, project.runtime), training, validation, themes)
    if as_json:
        print_json({"task": task, **report})
    else:
        _print_themes(task, report)


def _print_themes(task: str, report: dict[str, Any]) -> None:
    for theme in report["themes"]:
        rule, effect = theme["rule"], theme["effect"]
        show(f"{rule['item']}: {theme['errors']} labelled {theme['gold']} and read as {theme['predicted']}")
        for sentence in theme["sentences"]:
            show(f"    {sentence}")
        show(f"  Draft for `items.{rule['item']}.{rule['key']}` in tasks/{task}.yaml: {rule['text']}")
        if effect:
            change = "{gain:+.3f} ({low:+.3f} to {high:+.3f})".format(**effect)
            show(f"  F1 on {report['validation']} validation texts: {change}")
        else:
            show("  Not measured: there are no validation labels.")
    for miss in report["never_found"]:
        show(f"{miss['item']}: no sentence was found in note {miss['note_id']}. Add a cue.")
    if not report["themes"] and not report["never_found"]:
        show("The champion makes no mistake on the training sentences.")
