# What each column of the warehouse holds. A name means the same in every table, unless `table.column` says otherwise.
about: The concept or the ingredient that is corrected; empty for a whole note or a sentence
action: keep, replace, add, remove or accept; see [labels.md](labels.md)
psychotropic_actions.action: started, changed, renewed, prn dose, held or stopped
adjudicator_score: The adjudicating model's probability that the span is right
admitted: The first day of the stay, from the roster
alert_id: Names an alert by its facility, resident and day raised, so it outlasts a rebuild
alert_raised_at: When the alert that this is evidence for was raised
ambiguous: Unattributed notes that could be about more than one resident
answer: The option chosen
as_of: The last day with a note in the whole project
asked_model: Whether the language model saw the candidate
assertion: affirmed, negated, past, possible, or other (someone else's)
author: Who wrote the note
automated: Notes that a machine sent
base_model: The pretrained model that it was trained from
base_revision: That model's revision
basis: person (a correction), id, name, room or thread; with no resident, ambiguous or none
before_admission: Whether a fall happened before the resident's stay began. Its `item` is then `fall_before_admission`
broadcasts: Notes to everyone
card: The model card, as JSON
champion: The version that should be in service
change: appeared, vanished or relabelled
new_problems.change: new, or worse where the text says so of a known problem
chief_complaint: Why the patient came
code_status: full_code or dnr, where the words give one
residents.code_status: full_code or dnr. It is empty if the notes give none, conflict or are unclear
code_status_at: When the words of `code_status_entity_id` were written
code_status_conflict_entity_id: The row of `facts` that opposes them, where the notes conflict or are unclear
code_status_entity_id: The row of `facts` with the latest words on code status
concept: The vocabulary's concept, or a drug's ingredient; empty if none fits
copied_from: The patient's earliest note with the same sentence, if this one repeats it
correction: What was corrected; see [corrections.md](corrections.md)
correction_id: A hash of the row's content
course: Where the text says so, usual, better or worse; for an event known or again; for a drug ongoing; and ended for what is taken back
created_at_utc: When it was trained
data_runs_to: The facility's last day with a note
day: The date, in the site's local time
days: How many days
resident_months.days: The resident's observed days in the month
days_after: Days from the drug's start to the event
days_behind: Days from `last_day` to `as_of`
days_since_mention: Days from `last_at` to the facility's last day
days_with_data: Days of the month within the facility's data and outside its gaps
decided_at: When the decision was made
decided_by: Who made the decision
decision_id: A row of `adjudications`
denominator: Who `residents` counts, in words
detail_entity_ids: The rows of `facts` behind `witnessed`, `injury` and `head_strike`
discharged: The last day of the stay, from the roster
domain: The M, which is the entity's label, or `event` for what is none of the 4Ms
domains: The Ms that have a new problem
doses_given: Notes that say that a dose was given
drifted: Whether the share moved by 0.05 or more with a `z` of 3 or more; empty with under 30 notes on either side
drug_action: requested, started, given, changed, held, stopped or refused; empty if it is only named or goes on
drug_class: The high-risk class, if the drug is in one
drug_entity_id: The entity that says that the drug was started
earlier_share: The same share over up to six earlier months
elements: How many of the eight describing columns are filled
end_char: Where it ends in the note's text, exclusive
entity_id: Names an entity by its task, note, label and offsets
episodes.entity_id: The mention that opened the episode
entity_ids: The rows of `facts` behind it
episode_id: Names an episode by its resident, item and first note
urgent_events.episode_id: The episode. For a head strike it is the fall, and empty if no fall is charted
event: The kind of event, such as `fall` or `hospital_transfer`
drug_events.event: fall or confusion
event_at: When the event was first reported
event_entity_id: The entity that first reports the event
events: How many happened in the month
evidence: The words that stand for the answer
evidence_end: Where the evidence ends, exclusive
evidence_start: Where the evidence starts; empty if the text says nothing
extra: Events that the notes give and the log lacks
f1: The harmonic mean of `recall` and `precision`
f1_high: &high The top of its 95% interval
f1_low: &low The bottom of its 95% interval
facilities: The facilities that were judged
facility: The facility. The surveillance tables take a missing one from the roster, or else say `unspecified`
failed: Notes that could not be read
falls: Falls in the home, on the day that they happened
falls_per_1000_days: "`falls` for 1,000 `resident_days`"
fault: Why the row could not be applied; empty if it was
first_at: The first mention
first_day: The first day
facilities.first_day: The first day with a note
fact_accuracy.first_day: The day of the first event that was judged
first_note_day: The first day with a note that was read
first_problem_at: When the alert's first problem was written
first_written_at: When `copied_from` was written
former_id: The id that this version had while it counted as a note of its own
found: Events that both the log and the notes have
gold_version: Names the labels that were used
has_roster: Whether the roster lists anyone here
head_strike: Whether the head was struck in a fall; empty if the notes do not say
high: The top of the 95% interval
in_stay: Whether the note falls within a stay; empty for someone who is not on the roster
ingredient: The drug's ingredient; empty if the vocabulary does not know it
injury: Whether a fall caused an injury; empty if the notes do not say
is_champion: Whether it is the champion
is_event: Whether it is an event that is counted, and not a symptom, a drug's start or a fall before admission
is_late: Whether the facility is `gap_days` or more behind, or has no notes
is_new: Whether it is in `new_problems`
is_ongoing: Whether the gap runs to `as_of`
is_present: In a stay on `as_of`; or, off the roster, written about within `baseline_days`
is_prn: Whether the drug is given as needed
is_problem: An affirmed problem concept, or the start of a high-risk drug
is_published: Whether the warehouse holds its results
is_recent: Whether its last problem is within the window of the facility's last day
urgent_events.is_recent: Whether it was written within the window of the facility's last day
is_revoked: The wish or the event was taken back, as in "no longer DNR"
is_stated: Whether a person's correction gave it this meaning
is_wish: It records a wish, or takes one back
item: The checklist item
episodes.item: The concept, a drug's ingredient, or `fall_before_admission`
new_problems.item: The concept, or a drug's ingredient
shift_handoff.item: The concept or ingredient, or else the words
trajectories.item: "`mobility_level`, a concept or a checklist item"
kappa: Cohen's kappa
kind: The kind of task
label: The label
label_drift.label: The label, or a checklist item that has evidence
labels: site or starter
last_at: The latest mention
last_day: The last day
facilities.last_day: The last day with a note. Nothing is known after it
fact_accuracy.last_day: The day of the last event that was judged
last_note_day: The last day with a note that was read
last_problem_at: When the alert's last problem was written
layout: The kind of text that the mention stands in, from narrative, form item and standing text
left_out: broadcast, automated or left out by the site; empty for a note that counts
known_events.left_out: "Why it is not scored: unknown resident, other event (one that chartsift does not look for) or no notes (for that day); empty if it is"
facts.left_out: Why it is not counted, from corrected, broadcast, automated, left out by the site, standing text, boilerplate, someone else, unattributed, undated and copied; empty if it is
level: Help needed to move about, from 0 (none) through 1 (an aid), 2 (a person) and 3 (a lift or wheelchair) to 4 (cannot)
level_change: The level less the one before; above 0 is worse
logged_as: The log's own words for the event
logged_on: The day that the log gives
looks_back_days: "`baseline_days` if it looks back to an event that is already known, as with \"her fall\"; else 0"
low: The bottom of the 95% interval
match_days: How many days apart the log and the notes may date it
medication: Mentions of Medication
medication_at: The latest mention of Medication
mentation: Mentions of Mentation
mentation_at: The latest mention of Mentation
metric: Such as precision, recall or f1
metric_id: Names the score, for `chartsift lineage`
missed: Events that the log has and the notes do not give
missing: The Ms with no mention in the month
four_ms_worklist.missing: The Ms with no mention in the facility's last `worklist_days`
mobility: Mentions of Mobility
mobility_at: The latest mention of Mobility
model_version: The version of the model
month: As 2026-03, or `undated`
name: The resident's name, from the roster
new_answer: The published model's answer
new_label: The label afterwards
new_version: The published version
note_id: The note
episodes.note_id: The note that opened the episode
note_ids: The notes behind it
note_type: The note's type, as exported
notes: How many notes
notes_read: Notes that the task read, so without failed and skipped ones
notes_unread: The resident's failed or skipped notes in that time, which may hold what is missing
notes_with_answer: Notes that give this answer
observed: Whether the day is in denominators. It is not if the facility was silent or none of the day's notes was read
occurred_on: The day that it happened, if the notes name one, and otherwise the day of its first report. Empty for a fall that is only history
psychotropic_actions.occurred_on: The day of the note, or the day that a person gave for a start
old_answer: The earlier model's answer
old_label: The label before
old_version: The version before
on_roster: Whether the roster has the resident
resident_days.on_roster: Whether the day is within a stay on the roster
onset: When and how it began
outcome: Whether it was kept, or why not
event_matches.outcome: found (in both), missed (only in the log) or extra (only in the notes)
outside_stay: Notes about a resident on the roster, dated outside their stays
palliation: What eases it
patient_id: The patient or resident
place: Where a fall happened; empty if the notes do not say
precision: "`found` over `found` and `extra`"
precision_high: *high
precision_low: *low
per_1000_days: "`events` for 1,000 `resident_days`"
previous_value: The value at the step before
previous_version: The version that was published before
prn_doses_given: Those of `doses_given` that were given as needed, by their own words or the drug's last order
probability: The model's probability for the answer
problem_mentions: Mentions of problems
problems: The concepts and drugs that are new or worse
proposed_end: Where the tagger's span ended
proposed_label: The tagger's label
proposed_score: The tagger's score
proposed_start: Where the tagger's span started
proposers: What proposed the span
provocation: What brings it on or makes it worse
psychotropic_class: The drug's class among psychotropics
quality: What it feels like
radiation: Where it spreads
raised_at: When the second M had a new problem
rank: Its place in the facility, from 1. Recent alerts come first, then those with more Ms, then more problems
reason: Why, where it was not read or taken
note_versions.reason: Why the source withdrew it
withdrawn_notes.reason: Why the source withdrew it
reasoning: What the language model wrote
recall: "`found` over `found` and `missed`"
recall_high: *high
recall_low: *low
region: Where it is
replaced_by: The note that the source says succeeds this one
resident_days: Observed days within stays; empty with no roster
residents: The denominator, in distinct residents
revision: What the reviser did
room: The room, from the roster
row_number: The row in its file
scheme: How spans are matched, or the level at which answers are compared
score: The model's confidence; empty for a cue or a person's span
section: The section's name
sentence: The sentence that first reports it
sentence_end: Where its sentence ends, exclusive
sentence_start: Where its sentence starts
severity: How bad it is
share: "`with_label` over `notes_read`"
shift: The shift's name; `all day` for an export with no times, or with times left in UTC
shift_start: When the shift began
skeptic_score: The doubting model's probability that the span is right
skipped: Notes that the task left unread
source: model or person
facts.source: model or person for an entity, reader for a mention that is no entity, or correction for one that only a person found
source_file: The file in notes/
split: The part of the labels that was scored
stage: starter, gold or silver
start_char: Where it starts in the note's text, in code points from 0
started_at: When it was first reported
drug_events.started_at: When the drug was started
high_risk_drugs.started_at: Its first start; empty if the resident was already taking it
status: ok, skipped or failed
four_ms_months.status: whole, partial or no data
high_risk_drugs.status: taking, held or stopped, by the last action or words such as "remains on"; else mentioned, or only requested
note_versions.status: For the last version, current, replaced (by another note) or withdrawn. For an earlier one, edited, moved (to another resident, time or facility) or copy (the same note, once under another id)
resident_days.status: no data, too little baseline, alert, new problem or nothing new
residents.status: alert, no alert, no data (no note read within the window, or a late export), too little baseline, or not in the facility
support: How many gold labels the score rests on
system: Which stage of extraction was scored
tagger_score: The tagger's score
task: The task
text: The words, unchanged
shift_handoff.text: The words of the latest mention
thread_id: The conversation that the message is in
time_is_utc: Whether the time is still in UTC, because `time_zone` is not set
timing: How long and how often
unattributed: Notes with no resident, less broadcasts and automated ones
unattributed_share: "`unattributed` over the notes that are neither broadcast nor automated"
ungrounded: Its quotes that the note does not hold
unit: The unit or ward, from the export, or else from the resident's stay on the roster that day
residents.unit: The unit or ward, from the roster, or else from the latest note that gives one
shift_handoff.unit: The unit or ward of the latest note that has one
resident_days.unit: The unit of the resident's stay that day
value: The score
trajectories.value: The mobility concept, present or absent, or the checklist's answer
fact_corrections.value: What is right instead, such as a day, a resident or a drug action
version: The version's place among the note's, from 1; the last is the one that stands
what_matters: Mentions of What Matters
what_matters_at: The latest mention of What Matters
why: Why the champion was chosen
wishes_entity_id: The entity that holds that wish
wishes_recorded_at: The latest goal, preference, code status, directive or hospice, or the taking back of one. Pain or a call to the family is not one
with_all_four: Residents with all four Ms mentioned
with_label: Notes that have the label
with_medication: Residents with Medication mentioned
with_mentation: Residents with Mentation mentioned
with_mobility: Residents with Mobility mentioned
with_notes: Residents with a note that was read
with_what_matters: Residents with What Matters mentioned
witnessed: Whether somebody saw a fall; empty if the notes do not say
written_at: When the note was written, in the site's local time unless `notes.time_is_utc` says otherwise
z: The difference in standard errors
