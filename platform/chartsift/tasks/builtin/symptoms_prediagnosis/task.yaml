kind: checklist
description: Symptoms that may come before a diagnosis of pancreatic cancer.
sections: [chief_complaint, hpi, subjective, oncology_history, assessment_and_plan]
options: [absent, present]
window: {first_day: -1826, last_day: -183}  # five years to six months before the index date
items:
  eye_redness:
    definition: Red eyes
    cues: [red eye, eye redness, bloodshot, conjunctivitis, conjunctival injection, pink eye]
    patterns:
      - 'eyes? (\w+,? ){0,3}red'
      - 'redness (in|of) (\w+,? ){0,3}eyes?'
  lower_back_pain:
    definition: Lower back pain
    cues: [lbp, lumbago]
    patterns:
      - '(low(er)? back|lumbar|lumbosacral) (\w+,? ){0,3}(pain|ache|discomfort)s?'
      - 'pain (in|of|to) (\w+,? ){0,3}(low(er)? back|lumbar)'
  weight_loss:
    definition: Weight loss
    cues: [weight loss, wt loss, loss of weight, cachexia, cachectic]
    patterns:
      - '(lost|losing|dropped) ([\w.-]+ ){0,5}(weight|pounds?|lbs?|kg|kilo\w*)'
      - 'weight (\w+,? ){0,3}(down|decreased|dropped|declined)'
    unless:
      - 'weight loss (surgery|program|diet|medication)s?'
      - '(surgical|intentional) weight loss'
  appetite_loss:
    definition: A poor appetite
    cues: [anorexia, anorexic, appetite loss, not hungry]
    patterns:
      - '(no|poor|low|little|decreased?|diminished|reduced|loss of|lack of|lost|declining) (in )?(his |her )?appetite(?! change)'
      - 'appetite (\w+,? ){0,3}(poor|down|decreased|diminished|reduced|low|not (\w+ )?good)'
      - '(not (been )?eating( well| much)?|eating (less|poorly))'
  jaundice:
    definition: Jaundice
    cues: [jaundice, icterus, icteric]
    patterns:
      - 'yellow\w* (\w+,? ){0,3}(skin|eyes|sclerae?)'
      - '(skin|eyes) (\w+,? ){0,3}yellow'
  pruritus:
    definition: Itching
    cues: [pruritus, pruritis, pruritic, itch, itchy, itchiness]
  indigestion:
    definition: Indigestion or heartburn
    cues: [indigestion, dyspepsia, heartburn, acid reflux, reflux symptoms, upset stomach]
  steatorrhea:
    definition: Greasy or floating stools
    cues: [steatorrhea]
    patterns:
      - '(greasy|oily|fatty|floating),? (\w+,? ){0,3}stools?'
      - 'stools? (\w+,? ){0,3}(greasy|oily|float\w*)'
  urine_color_change:
    definition: Dark or discolored urine
    cues: [choluria]
    patterns:
      - '(dark\w*|tea-colored|cola-colored|brown|orange|discolored) (\w+ ){0,2}urine'
      - 'urine (\w+,? ){0,3}(dark\w*|brown|orange|discolored)'
  constipation:
    definition: Constipation
    cues: [constipation, constipated, obstipation, hard stool, fecal impaction]
    patterns:
      - '(no|not had an?y?) bowel movements? (for|in|since)'
      - '(difficulty|trouble|straining) (\w+,? ){0,3}(bowels?|stools?)'
  nausea:
    definition: Nausea
    cues: [nausea, nauseated, nauseous, queasy, n/v, n/v/d]
    patterns:
      - 'sick to (his|her|the) stomach'
  vomiting:
    definition: Vomiting
    cues: [vomit, emesis, hematemesis, throwing up, threw up, throws up, n/v, n/v/d]
  diarrhea:
    definition: Diarrhea
    cues: [diarrhea, diarrhoea, loose stool, watery stool, liquid stool, the runs]
    patterns:
      - '(loose|watery|runny|liquid),? (\w+ ){0,2}(stools?|bowels?|bms?)'
      - '(stools?|bowel movements?) (\w+,? ){0,3}(loose|watery)'
  gas_or_bloating:
    definition: Gas or bloating
    cues: [bloat, gas, gassy, flatulence, belch, burp]
    unless:
      - 'blood gas(es)?'
      - 'gas (exchange|pattern|station)'
  fatigue:
    definition: Fatigue or tiredness
    cues: [fatigue, tired, tiredness, exhausted, exhaustion, lethargy, lethargic, malaise, fatigability, worn out, run down, asthenia]
    patterns:
      - '(no|low|poor|little|less|decreased|reduced|lack of|loss of) energy'
      - 'energy (\w+,? ){0,3}(low|poor|down|decreased)'
  early_satiety:
    definition: Early satiety
    cues: [early satiety]
    patterns:
      - 'full (quickly|easily|early|after (only |just )?a few)'
      - 'fills? up (quickly|easily|fast)'
  blood_glucose:
    definition: High or unstable blood sugar
    cues: [hyperglycemia, hyperglycemic, hypoglycemia, prediabetes]
    patterns:
      - '(elevated|high|rising|uncontrolled|labile) (\w+ ){0,2}(sugars?|glucose|a1c|hba1c)'
      - '(sugars?|glucose|a1c|hba1c) (\w+,? ){0,3}(high|elevated|rising|uncontrolled)'
      - '(new[- ]onset|newly diagnosed|uncontrolled|poorly controlled|worsening) (type \w+ )?diabetes'
  gi_bleed:
    definition: Bleeding from the gut
    cues: [gi bleed, gastrointestinal bleed, gastrointestinal hemorrhage, hematemesis, coffee ground emesis, melena, hematochezia, vomiting blood]
  melena:
    definition: Black or tarry stools
    cues: [melena, melaena, melenic]
    patterns:
      - '(black|tarry),? (\w+ )?stools?'
      - 'stools? (\w+,? ){0,3}(black|tarry)'
  rectal_bleeding:
    definition: Rectal bleeding
    cues: [rectal bleed, hematochezia, brbpr, bloody stool, bloody diarrhea]
    patterns:
      - '(blood|bleeding) (per|from|in|on) (the |his |her )?(rectum|stools?|toilet)'
  abdominal_pain:
    definition: Abdominal pain
    cues: [stomachache, bellyache]
    patterns:
      - '(abdominal|abdomen|abd|belly|stomach|tummy|epigastri(c|um)|periumbilical|suprapubic|(upper|lower) quadrant|[rl][ul]q) (\w+,? ){0,3}(pains?|discomfort|cramp\w*|aches?|tenderness|hurts?)'
      - '(pains?|discomfort|cramp\w*|tender\w*) (\w+ )?(in|of|over|across|around|to) (\w+ ){0,4}(abdominal|abdomen|abd|belly|stomach|tummy|epigastri(c|um)|periumbilical|suprapubic|(upper|lower) quadrant|[rl][ul]q)'
  upper_mid_back_pain:
    definition: Upper or mid back pain
    cues: [interscapular pain]
    patterns:
      - '((upper|mid|middle)[- ]?back|thoracic) (\w+,? ){0,3}(pain|ache|discomfort)s?'
      - 'pain (\w+,? ){0,3}((upper|mid|middle)[- ]?back|shoulder blades)'
