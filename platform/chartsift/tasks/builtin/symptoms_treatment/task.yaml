kind: checklist
description: Symptoms and side effects that the patient has at this visit, during cancer treatment.
sections: [chief_complaint, hpi, subjective, oncology_history, assessment_and_plan]
options: [absent, present]
reader: {cues_only: true}
unless: ['allerg(y|ies|ic)( to|:)[^;]*']
items:
  diarrhea:
    definition: Diarrhea
    cues: [diarrhea, diarrhoea, diarrheal, the runs]
    patterns:
      - '(loose|looser|watery|runny|liquid),? (\w+,? ){0,2}(stools?|bowels?|bms?)'
      - '(stools?|bowels?|bms?) ([\w-]+,? ){0,9}(loose|watery|runny)'
  constipation:
    definition: Constipation
    cues: [constipation, constipated, obstipation, obstipated, fecal impaction]
    patterns:
      - '(no|not had an?y?) (bowel movements?|bms?|stools?) (for|in|since|x)|not moved (his|her) bowels'
      - '(difficulty|trouble|straining) (\w+,? ){0,3}(bowels?|stools?)|hard,? (\w+ )?(stools?|bowel movements?)|stools? (\w+ ){0,3}hard'
  nausea:
    definition: Nausea
    cues: [nausea, nauseated, nauseous, queasy, queasiness, n/v, n/v/d, n&v]
    patterns:
      - 'sick to (his|her|the) stomach'
  vomiting:
    definition: Vomiting
    cues: [vomit, vomitting, vomitus, emesis, emeses, hematemesis, hyperemesis, throwing up, threw up, throws up, thrown up, throw up, n/v, n/v/d, n&v]
    patterns:
      - '(unable to|cannot|can.t|not (been )?(able to )?) ?keep (\w+ ){1,3}down'
    unless:
      - 'emesis basin'
  abdominal_pain:
    definition: Abdominal pain
    cues: [stomachache, bellyache, biliary colic]
    patterns:
      - '(mid-?)?(abdominal|abdomen|abd|belly|stomach|tummy|epigastri(c|um)|(peri-?)?umbilic(al|us)|suprapubic|(upper|lower) quadrants?|[rl][ul]q)(/\w+)? ((?!no |without |denies )\w+,? ){0,3}(pains?|discomfort|cramp\w*|aches?|tenderness|hurts?|hurting|soreness)'
      - '(pains?|discomfort|cramp\w*|tender\w*|ach(e|ing)) ([\w,]+ ){0,5}(in|of|over|across|around|to|at|throughout) ([\w-]+ ){0,4}(mid-?)?(abdominal|abdomen|abd|belly|stomach|tummy|epigastri(c|um)|(peri-?)?umbilic(al|us)|suprapubic|(upper|lower) quadrants?|[rl][ul]q)'
  abdominal_distension:
    definition: A distended or bloated abdomen
    cues: [bloat, distension, distention, distended, abdominal swelling, abdominal girth, abdominal fullness]
    patterns:
      - '(swollen|protuberant) (abdomen|belly)|(abdomen|belly|stomach) (\w+ ){0,3}(swollen|swelling|bigger|larger)|swelling (of|in) (\w+ )?(abdomen|belly)'
    unless:
      - '(jugular|venous|vein|bladder|gallbladder|loop|colon)s? (\w+ ){0,2}disten\w+|disten\w+ (of )?(the )?(\w+ )?(jugular|neck|veins?|bladder|gallbladder|loops?)|non-disten\w+'
  fatigue:
    definition: Fatigue or tiredness
    cues: [fatigue, fatiguing, tired, tiredness, exhausted, exhaustion, lethargy, lethargic, malaise, fatigability, fatiguability, worn out, wiped out, run down, asthenia, listless, lassitude]
    patterns:
      - '(no|low|poor|little|less|decreased?|diminished|reduced|lack of|lacks|loss of|not have (much|any|the)) (in )?(his |her )?(energy|stamina)'
      - 'energy (\w+,? ){0,4}(low|lower|poor|down|decreased|diminished|declined)|tires (\w+ )?(easily|quickly|out)'
    unless:
      - 'tired of(?! feeling)'
  allergic_reaction:
    definition: An allergic reaction
    cues: [allergic reaction, anaphylaxis, anaphylactic, anaphylactoid, hives, urticaria, urticarial, angioedema, infusion reaction, hypersensitivity reaction, drug rash, drug eruption, drug reaction]
    unless:
      - '(causes?|gives? (him|her)) (\w+ ){0,2}(hives|anaphylaxis)'
  weight_loss:
    definition: Weight loss
    cues: [weight loss, wt loss, loss of weight, cachexia, cachectic]
    patterns:
      - '(lost|losing|dropped|loss of|is down) ([\w.-]+ ){0,5}(weight|pounds?|lbs?|kg|kilo\w*)'
      - 'weight (\w+,? ){0,3}(down|decreased|dropped|declined|fallen|dropping)|(decrease|drop|decline) in (his |her )?weight|weight (gain or|or) loss'
    unless:
      - 'weight loss (surgery|program|diet|medication|attempt|goal|plan|method|effort|option|procedure)s?'
      - '(surgical|intentional|(encourag|recommend|discuss|advis|counsel|attempt|work)\w*( \w+){0,3}|(diet|exercise),? and|interested in|benefit from) weight loss|weight loss (\w+ )?(encouraged|recommended|advised|discussed)|weight loss,? (and )?(diet|exercise)|dropped a weight'
  erythema:
    definition: Redness of the skin
    cues: [erythema, erythematous, redness, reddened, reddening, hand foot syndrome, erythroderma, erythrodysesthesia]
    patterns:
      - '(skin|rash|area|site|incision|wound|legs?|arms?|hands?|feet|foot|palms|face|cheeks|breast|toe|finger) (\w+,? ){0,4}red(?! blood)'
      - 'red,? (and )?(\w+,? )?(swollen|warm|hot|tender|itchy|raised|painful|skin|rash|bumps|spots|streak\w*|patch\w*|area)'
    unless:
      - '(eyes?|ocular|conjunctival|\w*pharyn\w+|throat|tonsillar|mucosa|eardrum) (\w+ ){0,2}(red\w+|erythema\w*)|(redness|erythema) (in|of) (\w+ ){0,2}(eyes?|throat|pharynx)|lupus erythemat\w+'
  hair_loss:
    definition: Hair loss
    cues: [hair loss, alopecia, loss of hair]
    patterns:
      - '(losing|lost|lose|thinning|shedding) (\w+,? ){0,3}hair'
      - 'hair (\w+,? ){0,3}((falling|fell|fallen|coming|come) out|thinning|thinned|thinner)'
  neutropenia:
    definition: Neutropenia or a low white cell count
    cues: [neutropenia, neutropenic, pancytopenia, pancytopenic, agranulocytosis, granulocytopenia, leukopenia, leukopenic]
    patterns:
      - 'low (anc|neutrophils?|wbc|white (blood )?(cell )?counts?)|(anc|neutrophil count|wbc|white (blood )?(cell )?count) (is|was|remains) (still |very )?low'
      - '(anc|absolute neutrophil count) (\w+ ){0,3}([1-9]\d\d|1,?[0-4]\d\d|0\.\d+)(?![,.]\d)'
  anemia:
    definition: Anemia
    cues: [anemia, anaemia, anemic, anaemic, pancytopenia, pancytopenic]
    patterns:
      - '(low|drop in|falling|decreased|dropping) (\w+ )?(hemoglobin|hematocrit|hgb|hb|h&h)(?! a1c)|(hemoglobin|hematocrit|hgb) (\w+ ){0,2}(low|dropped|fell)'
      - '(hemoglobin|hgb)(?! a1c) (\w+ ){0,3}([4-9]|10)(\.\d)?(?![./]\d)'
  abnormal_liver_function:
    definition: Abnormal liver tests
    cues: [transaminitis, transaminasemia, hyperbilirubinemia, liver dysfunction, hepatic dysfunction, liver failure, hepatic failure, hepatotoxicity]
    patterns:
      - '(elevat\w+|abnormal\w*|increased?|increasing|raised|rise|rising|high|deranged|worsening) (\w+,? ){0,3}(liver (function|enzyme|test|panel|chemistrie)s?|lfts?|transaminases?|ast|alt|sgot|sgpt|bilirubin|alkaline phosphatase)'
      - '(liver (function|enzyme|test|panel)s?|lft.?s?|transaminases?|ast|alt|bilirubin) (\w+,? ){0,4}(elevat\w+|abnormal\w*|raised|high|increased|rose|risen|rising)'
  dyspnea:
    definition: Shortness of breath
    cues: [dyspnea, dyspnoea, dyspneic, shortness of breath, short of breath, short winded, sob, doe, breathless, breathlessness, winded, orthopnea, out of breath, respiratory distress, air hunger]
    patterns:
      - '(difficulty?|trouble|labored|problems?|hard time|work of) (in |with )?(his |her )?breathing|(hard|difficult|unable|struggling) to breathe|(cannot|could not|can.t) breathe'
      - 'breathing (difficult\w+|problems?|trouble)|breathing ((?!not)\w+ ){0,3}(labored|worse)|catch(ing)? (his|her) breath|gasping'
    unless:
      - 'respiratory distress syndrome|(john|jane|mrs?\.?|ms\.?|dr\.?) doe|sobs|does'
  appetite_loss:
    definition: A poor appetite
    cues: [anorexia, anorexic, anorectic, appetite loss, not hungry]
    patterns:
      - '(no|poor|low|little|less|decreased?|decreasing|diminished|reduced|loss of|lack of|lost|declining|decline|not (have )?much of an) (in )?(his |her )?appetite(?! (change|loss|disturbance|problem))'
      - 'appetite:? (\w+,? ){0,4}(poor|down|decreased|decreasing|diminished|reduced|declined|depressed|low|off|gone|not (\w+ ){0,2}good)'
      - 'not (been )?eating( well| much)?|eating (less|poorly|very little)|no (interest in|desire for) food'
    unless:
      - 'anorexia nervosa'
  fever:
    definition: A fever
    cues: [fever, febrile, feverish, pyrexia, pyrexial]
    patterns:
      - '(temperatures?|temps?|t-?max|spik\w+):? (\w+ ){0,5}(10[1-6](\.\d)?|100\.[4-9]|(38|39|40)\.\d)'
      - '(low-? ?grade|elevated|high) temp(erature)?s?|temperature (spike|elevation)s?|running a temperature'
    unless:
      - '(hay|q|rheumatic|scarlet|valley|yellow|spotted)[ -]fever'
      - 'fever blisters?'
  chills:
    definition: Chills
    cues: [chill, rigor, shivering, shivers]
  jaundice:
    definition: Jaundice
    cues: [jaundice, icterus, icteric]
    patterns:
      - 'yellow\w* (\w+,? ){0,4}(skin|eyes|sclerae?)'
      - '(skin|eyes) (\w+,? ){0,3}yellow\w*|(turn\w*|look\w*) yellow'
    unless:
      - 'non-icteric|(sputum|mucus|phlegm|drainage|discharge) (\w+ ){0,3}yellow'
  thrombocytopenia:
    definition: Thrombocytopenia or low platelets
    cues: [thrombocytopenia, thrombocytopenic, pancytopenia, pancytopenic, low platelet, decreased platelet, itp]
    patterns:
      - 'platelets? (\w+,? ){0,3}(low|dropped|fell)|drop in (\w+ )?platelets?'
      - 'platelets? (\w+ ){0,4}(\d\d?|1[0-3]\d)(,000|k)|platelet(s| count)( of| is| was| are| were)? (\d\d|1[0-3]\d)(?![,./]\d)'
  sensory_neuropathy:
    definition: Numbness, tingling or neuropathy
    cues: [neuropathy, polyneuropathy, numb, numbness, tingling, tingly, tingle, paresthesia, paraesthesia, dysesthesia, hypesthesia, pins and needles]
    patterns:
      - '(decreased|diminished|reduced|loss of|lost|altered) (sensation|feeling)(?! of taste)|sensory loss|burning (\w+ ){0,2}(in|of) (\w+ ){0,2}(feet|toes|fingertips|soles)'
    unless:
      - '(motor|optic|autonomic|ulnar|radial|median|peroneal|cranial) neuropathy|numbed|numbing (medic\w+|cream)'
  motor_neuropathy:
    definition: Weakness of the hands or feet
    cues: [motor neuropathy, sensorimotor neuropathy, sensorimotor polyneuropathy, peroneal neuropathy, foot drop, footdrop, wrist drop, dropping things, dropping objects, drops things]
    patterns:
      - '(difficulty|trouble) (with )?(buttoning|buttons|gripping|fine motor)'
      - '(distal|hand|grip|foot|ankle|dorsiflexion) weakness|weak(ened)? grip'
      - 'weakness (in|of) (\w+,? ){0,3}(hands|feet|fingers)|(hands|feet) (\w+ ){0,2}weak'
  cold_induced_neuropathy:
    definition: Tingling or pain brought on by cold
    cues: [cold sensitivity, cold induced, cold dysesthesia, sensitivity to cold, sensitive to cold]
    patterns:
      - '(tingl\w+|numb\w*|neuropathy|paresthesias?|dysesthesias?) (\w+ ){0,7}(with|to|in|by|touch\w*|drink\w*|hold\w*) (\w+ ){0,2}cold|cold (\w+ ){0,5}(tingl\w+|paresthesias?|dysesthesias?)'
