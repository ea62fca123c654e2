kind: checklist
description: Symptoms that may come before a diagnosis of pancreatic cancer.
sections: [chief_complaint, hpi, subjective, oncology_history, assessment_and_plan]
options: [absent, present]
reader: {cues_only: true}
unless: ['allerg(y|ies|ic)( to|:)[^;]*']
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
      - '(lost|losing|dropped|loss of|is down) ([\w.-]+ ){0,5}(weight|pounds?|lbs?|kg|kilo\w*)'
      - 'weight (\w+,? ){0,3}(down|decreased|dropped|declined|fallen|dropping)|(decrease|drop|decline) in (his |her )?weight|weight (gain or|or) loss'
    unless:
      - 'weight loss (surgery|program|diet|medication|attempt|goal|plan|method|effort|option|procedure)s?'
      - '(surgical|intentional|(encourag|recommend|discuss|advis|counsel|attempt|work)\w*( \w+){0,3}|(diet|exercise),? and|interested in|benefit from) weight loss|weight loss (\w+ )?(encouraged|recommended|advised|discussed)|weight loss,? (and )?(diet|exercise)|dropped a weight'
  appetite_loss:
    definition: A poor appetite
    cues: [anorexia, anorexic, anorectic, appetite loss, not hungry]
    patterns:
      - '(no|poor|low|little|less|decreased?|decreasing|diminished|reduced|loss of|lack of|lost|declining|decline|not (have )?much of an) (in )?(his |her )?appetite(?! (change|loss|disturbance|problem))'
      - 'appetite:? (\w+,? ){0,4}(poor|down|decreased|decreasing|diminished|reduced|declined|depressed|low|off|gone|not (\w+ ){0,2}good)'
      - 'not (been )?eating( well| much)?|eating (less|poorly|very little)|no (interest in|desire for) food'
    unless:
      - 'anorexia nervosa'
  jaundice:
    definition: Jaundice
    cues: [jaundice, icterus, icteric]
    patterns:
      - 'yellow\w* (\w+,? ){0,4}(skin|eyes|sclerae?)'
      - '(skin|eyes) (\w+,? ){0,3}yellow\w*|(turn\w*|look\w*) yellow'
    unless:
      - 'non-icteric|(sputum|mucus|phlegm|drainage|discharge) (\w+ ){0,3}yellow'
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
  diarrhea:
    definition: Diarrhea
    cues: [diarrhea, diarrhoea, diarrheal, the runs]
    patterns:
      - '(loose|looser|watery|runny|liquid),? (\w+,? ){0,2}(stools?|bowels?|bms?)'
      - '(stools?|bowels?|bms?) ([\w-]+,? ){0,9}(loose|watery|runny)'
  gas_or_bloating:
    definition: Gas or bloating
    cues: [bloat, gas, gassy, flatulence, belch, burp]
    unless:
      - 'blood gas(es)?'
      - 'gas (exchange|pattern|station)'
  fatigue:
    definition: Fatigue or tiredness
    cues: [fatigue, fatiguing, tired, tiredness, exhausted, exhaustion, lethargy, lethargic, malaise, fatigability, fatiguability, worn out, wiped out, run down, asthenia, listless, lassitude]
    patterns:
      - '(no|low|poor|little|less|decreased?|diminished|reduced|lack of|lacks|loss of|not have (much|any|the)) (in )?(his |her )?(energy|stamina)'
      - 'energy (\w+,? ){0,4}(low|lower|poor|down|decreased|diminished|declined)|tires (\w+ )?(easily|quickly|out)'
    unless:
      - 'tired of(?! feeling)'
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
    cues: [stomachache, bellyache, biliary colic]
    patterns:
      - '(mid-?)?(abdominal|abdomen|abd|belly|stomach|tummy|epigastri(c|um)|(peri-?)?umbilic(al|us)|suprapubic|(upper|lower) quadrants?|[rl][ul]q)(/\w+)? ((?!no |without |denies )\w+,? ){0,3}(pains?|discomfort|cramp\w*|aches?|tenderness|hurts?|hurting|soreness)'
      - '(pains?|discomfort|cramp\w*|tender\w*|ach(e|ing)) ([\w,]+ ){0,5}(in|of|over|across|around|to|at|throughout) ([\w-]+ ){0,4}(mid-?)?(abdominal|abdomen|abd|belly|stomach|tummy|epigastri(c|um)|(peri-?)?umbilic(al|us)|suprapubic|(upper|lower) quadrants?|[rl][ul]q)'
  upper_mid_back_pain:
    definition: Upper or mid back pain
    cues: [interscapular pain]
    patterns:
      - '((upper|mid|middle)[- ]?back|thoracic) (\w+,? ){0,3}(pain|ache|discomfort)s?'
      - 'pain (\w+,? ){0,3}((upper|mid|middle)[- ]?back|shoulder blades)'
