kind: phrases
description: The chief complaint of a history of present illness, and the OPQRST phrases that describe it.
anchor: chief_complaint
sections: [chief_complaint, hpi, subjective]
labels:
  chief_complaint:
    definition: The symptom or problem that brought the patient in, where it is first stated
    question: What symptom does the patient present with?
    cues: [presents with, complains of, here for, referred for, evaluation of, admitted with, c/o]
    rules:
      - Take the symptom with its body part, and leave out when it began and how bad it is.
      - A past diagnosis, or a routine follow-up with no symptom, is no complaint.
  onset:
    definition: When or how the complaint began, or how long it has been present
    question: When did the {anchor} start?
    cues: [started, began, ago, since, for the past, history of, sudden, gradual]
    rules:
      - Dates of earlier operations, tests and other illnesses are not the onset.
  provocation:
    definition: What brings the complaint on or makes it worse
    question: What makes the {anchor} worse?
    cues: [worse with, aggravated by, exacerbated by, triggered by, on exertion, after, when]
    rules:
      - The accident that caused an injury is not a provocation.
  palliation:
    definition: What eases the complaint or was tried for it, whether or not it helped
    question: What relieves the {anchor}?
    cues: [relieved by, better with, eases, helps, tried, without relief]
    rules:
      - A medicine taken for another illness is not a palliation.
  quality:
    definition: What the complaint feels, looks or sounds like
    question: How is the character of the {anchor} described?
    cues: [sharp, dull, burning, aching, throbbing, pressure, cramping, described as, feels like]
    rules:
      - Words for how bad it is belong to severity.
  region:
    definition: Where in the body the complaint is
    question: In which part of the body is the {anchor}?
    cues: [left, right, upper, lower, located in, localized to, over the]
    rules:
      - Keep the side with the body part.
      - A place that the complaint spreads to belongs to radiation.
  radiation:
    definition: Where the complaint spreads, or that it does not
    question: Where does the {anchor} radiate to?
    cues: [radiates, spreads, travels, shoots down, goes into, nonradiating]
    rules:
      - Keep the verb, and any denial before it.
  severity:
    definition: How bad the complaint is
    question: How severe is the {anchor}?
    cues: [out of 10, mild, moderate, severe, worst, excruciating, rates it]
    rules:
      - Take a score together with its scale.
  timing:
    definition: The pattern and course of the complaint, such as how often it comes, how long it lasts and how it has changed
    question: Is the {anchor} constant, intermittent or changing?
    cues: [constant, intermittent, comes and goes, lasts, at night, worsening, improving]
    rules:
      - When it first began belongs to onset.
training:
  first: {epochs: 7}
