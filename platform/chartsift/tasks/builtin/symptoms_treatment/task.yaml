kind: checklist
description: Symptoms and side effects that the patient has at this visit, during cancer treatment.
sections: [chief_complaint, hpi, subjective, oncology_history, assessment_and_plan]
options: [absent, present]
items:
  diarrhea:
    definition: Diarrhea
    cues: [diarrhea, diarrhoea, loose stool, watery stool, liquid stool, the runs]
    patterns:
      - '(loose|watery|runny|liquid),? (\w+ ){0,2}(stools?|bowels?|bms?)'
      - '(stools?|bowel movements?) (\w+,? ){0,3}(loose|watery)'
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
  abdominal_pain:
    definition: Abdominal pain
    cues: [stomachache, bellyache]
    patterns:
      - '(abdominal|abdomen|abd|belly|stomach|tummy|epigastri(c|um)|periumbilical|suprapubic|(upper|lower) quadrant|[rl][ul]q) (\w+,? ){0,3}(pains?|discomfort|cramp\w*|aches?|tenderness|hurts?)'
      - '(pains?|discomfort|cramp\w*|tender\w*) (\w+ )?(in|of|over|across|around|to) (\w+ ){0,4}(abdominal|abdomen|abd|belly|stomach|tummy|epigastri(c|um)|periumbilical|suprapubic|(upper|lower) quadrant|[rl][ul]q)'
  abdominal_distension:
    definition: A distended or bloated abdomen
    cues: [bloat, distension, distention, distended, abdominal swelling, abdominal girth, abdominal fullness]
    unless:
      - '(jugular|venous|vein|bladder|gallbladder)s? (\w+ )?disten\w+'
  fatigue:
    definition: Fatigue or tiredness
    cues: [fatigue, tired, tiredness, exhausted, exhaustion, lethargy, lethargic, malaise, fatigability, worn out, run down, asthenia]
    patterns:
      - '(no|low|poor|little|less|decreased|reduced|lack of|loss of) energy'
      - 'energy (\w+,? ){0,3}(low|poor|down|decreased)'
  allergic_reaction:
    definition: An allergic reaction
    cues: [allergic reaction, anaphylaxis, anaphylactic, hives, urticaria, angioedema, infusion reaction, hypersensitivity reaction, drug rash]
    unless:
      - 'allerg(y|ies)( to|:).*'
  weight_loss:
    definition: Weight loss
    cues: [weight loss, wt loss, loss of weight, cachexia, cachectic]
    patterns:
      - '(lost|losing|dropped) ([\w.-]+ ){0,5}(weight|pounds?|lbs?|kg|kilo\w*)'
      - 'weight (\w+,? ){0,3}(down|decreased|dropped|declined)'
    unless:
      - 'weight loss (surgery|program|diet|medication)s?'
      - '(surgical|intentional) weight loss'
  erythema:
    definition: Redness of the skin
    cues: [erythema, erythematous, redness, reddened, red rash, hand foot syndrome]
    patterns:
      - 'skin (\w+,? ){0,3}red'
      - 'red,? (and )?(swollen|warm|hot|skin|bumps|spots|patch\w*)'
    unless:
      - '(eye|ocular|conjunctival) redness'
  hair_loss:
    definition: Hair loss
    cues: [hair loss, alopecia, loss of hair]
    patterns:
      - '(losing|lost|thinning) (\w+,? ){0,3}hair'
      - 'hair (\w+,? ){0,3}(falling out|thinning)'
  neutropenia:
    definition: Neutropenia or a low white cell count
    cues: [neutropenia, neutropenic, pancytopenia, pancytopenic, agranulocytosis, low anc, low neutrophil]
  anemia:
    definition: Anemia
    cues: [anemia, anaemia, anemic, anaemic, pancytopenia, pancytopenic]
    patterns:
      - '(low|drop in|falling|decreased) (\w+ )?(hemoglobin|hematocrit|hgb|hb)'
      - '(hemoglobin|hgb) (\w+ ){0,3}([4-9]|10)(\.\d)?(?!\.\d)'
  abnormal_liver_function:
    definition: Abnormal liver tests
    cues: [transaminitis, hyperbilirubinemia, liver dysfunction, hepatic dysfunction, liver failure]
    patterns:
      - '(elevat\w+|abnormal\w*|increased?|raised|rising|high|deranged) (\w+,? ){0,3}(liver (function|enzyme|test)s?|lfts?|transaminases?|ast|alt|bilirubin|alkaline phosphatase)'
      - '(liver (function|enzyme|test)s?|lfts?|transaminases|ast|alt|bilirubin) (\w+,? ){0,3}(elevated|abnormal|raised|high|increased)'
  dyspnea:
    definition: Shortness of breath
    cues: [dyspnea, dyspnoea, dyspneic, shortness of breath, short of breath, sob, breathless, breathlessness, winded, orthopnea, out of breath, respiratory distress]
    patterns:
      - '(difficulty|trouble|labored|problems?) (in |with )?breathing'
      - 'breathing (difficult\w+|problems?)'
    unless:
      - 'respiratory distress syndrome'
  appetite_loss:
    definition: A poor appetite
    cues: [anorexia, anorexic, appetite loss, not hungry]
    patterns:
      - '(no|poor|low|little|decreased?|diminished|reduced|loss of|lack of|lost|declining) (in )?(his |her )?appetite(?! change)'
      - 'appetite (\w+,? ){0,3}(poor|down|decreased|diminished|reduced|low|not (\w+ )?good)'
      - '(not (been )?eating( well| much)?|eating (less|poorly))'
  fever:
    definition: A fever
    cues: [fever, febrile, feverish, pyrexia]
    patterns:
      - '(temperatures?|temps?|t-?max|spik\w+) (\w+ ){0,4}(10[1-6](\.\d)?|100\.[4-9]|(38|39|40)\.\d)'
      - '(low-grade|elevated|high) temp\w*'
    unless:
      - '(hay|q|rheumatic|scarlet|valley)[ -]fever'
      - 'fever blisters?'
  chills:
    definition: Chills
    cues: [chill, rigor, shivering]
  jaundice:
    definition: Jaundice
    cues: [jaundice, icterus, icteric]
    patterns:
      - 'yellow\w* (\w+,? ){0,3}(skin|eyes|sclerae?)'
      - '(skin|eyes) (\w+,? ){0,3}yellow'
  thrombocytopenia:
    definition: Thrombocytopenia or low platelets
    cues: [thrombocytopenia, thrombocytopenic, pancytopenia, pancytopenic, low platelet]
    patterns:
      - 'platelets? (\w+,? ){0,3}(low|dropped)'
      - 'platelets? (\w+ ){0,4}(\d\d|1[0-3]\d)(,000|k)'
  sensory_neuropathy:
    definition: Numbness, tingling or neuropathy
    cues: [neuropathy, polyneuropathy, numb, numbness, tingling, paresthesia, dysesthesia, pins and needles]
    patterns:
      - '(decreased|diminished|reduced|loss of) (sensation|feeling)'
    unless:
      - '(motor|optic|autonomic|ulnar|radial|median|peroneal) neuropathy'
  motor_neuropathy:
    definition: Weakness of the hands or feet
    cues: [motor neuropathy, sensorimotor neuropathy, foot drop, footdrop, wrist drop, dropping things, dropping objects]
    patterns:
      - '(difficulty|trouble) (with )?(buttoning|buttons|gripping|fine motor)'
      - '(distal|hand|grip|foot) weakness'
      - 'weakness (in|of) (\w+,? ){0,3}(hands|feet|fingers)'
  cold_induced_neuropathy:
    definition: Tingling or pain brought on by cold
    cues: [cold sensitivity, cold induced, cold dysesthesia, sensitivity to cold]
    patterns:
      - '(tingl\w+|numb\w*|neuropathy|paresthesias?) (\w+ ){0,7}cold'
