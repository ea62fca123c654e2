kind: checklist
description: Whether each of five ICF classes of mobility is impaired.
options: [not_mentioned, unimpaired, impaired]
wording:
  not_mentioned: it is not mentioned
  unimpaired: the patient does it normally
  impaired: the patient has difficulty or needs help
ignore: [hypothetical, advice, family]  # a denial is often the finding: "not walking"
sign_reach: sentence  # "walks a mile but is limited by her knees"
denied_sign: unimpaired
search: {similarity: 0.55}
scores:
  mention: {exact: false}
  impairment: {positive: [impaired], among: [impaired, unimpaired]}
signs:
  not_mentioned: ['pain(ful)?|aggravat\w+|dizz\w+|dyspnea|short(ness)? of breath']  # a symptom alone is no limitation
  impaired:
    - difficult\w*|trouble|problems? (with|\w+ing)|unable|inability|cannot|can't|could ?not|limit(s|ed|ing|ations?)|impair\w+|restricted
    - (not|no longer|n't) (been )?(able|walk\w*|ambulat\w+|stand|driv\w+|exercis\w+|lift|bear)|(stopped|gave up|quit) \w+ing
    - assist(ance|ed)?|assistive|help|(?<!in)dependent|supervision|stand-?by|contact[- ]guard|cga|sba|modified (and )?independent|mod i|(min|mod|max) a
    - unstead\w+|unstable|instability|abnormal\w*|poor|decreased|reduced|slow(ly|ed|ing|ness)?|worsen\w+|declin\w+|struggl\w+|deficits?|affect(s|ed|ing)|interfer\w+|loss of|hard (time|to|for)
    - will (be able|improve|increase|demonstrate|tolerate|ambulate|report)|(improve|increase|regain|return to)  # a goal implies a deficit
  unimpaired:
    - normal(ly)?|independent(ly)?|steady|intact|unremarkable|wnl|unassisted|easily|well|good|regularly|able to|narrow[- ]based
items:
  body_position:
    definition: Changing and keeping body position (ICF d410-d429), such as sitting, standing, transfers, balance and falls
    subject: the patient's standing, balance or transfers
    cues: [bed mobility, balance, imbalance, romberg, stance, squat, kneel, stoop, bedbound, bed bound, bedridden, hoyer, rolling in bed, turning in bed, supine to sit, sit up, postural instability, fell, falls, falling]
    patterns:
      - transfers|transferring|transfer (from|to|training|with)|sit[- ]to[- ]stand|(a|the|recent|mechanical|her|his) fall|fallen
      - (get|got|getting|gets|rise|rising|arise|arising) (\w+ )?(up(?! (at|about|around|to (urinate|void)))|(in and out of|out of|from|on|onto|off|off of) (\w+ ){0,2}(bed|chair|table|toilet|car|tub|floor|couch|seat\w*))
      - (to|not|cannot|can|difficulty|trouble|prolonged|tolerates?) (\w+ )?(stand|standing|sit|sitting|bend|bending)|stands
      - (gait and station|station and gait)|station(?=:? (is |was )?(normal|unremarkable|steady|unsteady|wide))
    unless:
      - (fluid|electrolyte|acid-base|muscle|hormonal) (im)?balance|balanced|(fell|falls?|falling|fallen) (asleep|ill|sick|short|apart|within|in ?to (an?|the) (abscess|category|range)|off to|to \d)
      - transfer\w* (to|from)(?! (\w+ ){0,2}(bed|\w*chair|toilet|commode|sit\w*|seated|stand\w*|supine|car|tub))|the fall of|fall (precautions|risk)
    signs:
      impaired: ['fell|falls?|falling|fallen|imbalance|off balance|bed ?(bound|ridden)|hoyer|positive romberg']
      unimpaired: [negative]
  handling_objects:
    definition: Carrying, moving and handling objects (ICF d430-d449), such as lifting and use of the hand and arm
    subject: the patient's lifting or use of the hands
    cues: [lift, carry, grasp, gripping, fine motor, dexterity, handwriting, buttoning, clumsy, clumsiness]
    patterns:
      - (drop|hold|pick|open|reach|manipulat)\w* (up |for )?(\w+ ){0,2}(objects?|things|items|jars?|cups?|pens?|utensils|overhead)
      - (use|using) (of )?(his|her|the) (\w+ )?(hands?|arms?)|(difficulty|trouble|problems?|unable to) (with )?(his |her )?(writ|typ|reach|grip|grab|button|tying|push|pull|throw)\w*
    unless: ['(face|hoyer|heel|brow)[- ]?lift', 'carr\w+ (a|the) diagnosis|carr\w+ out', '(no|avoid) (heavy )?lifting', 'lifted|grasped', 'grasp reflex\w*']
    needs_sign: true
    signs:
      unimpaired: ['can|lifts|carries']
      impaired: ['drop\w* (\w+ )?(things|objects|items|cups?)|clums\w+']
  walking:
    definition: Walking and moving (ICF d450-d469), such as gait, stairs and use of a cane or walker
    subject: the patient's walking
    cues: [walk, gait, ambulate, ambulating, ambulation, ambulatory, nonambulatory, amb, upstairs, downstairs, stairs, cane, walker, rollator, crutch, limp, weight bearing, bear weight]
    unless:
      - ambulatory (eeg|surg\w+|care|clinic|blood|monitor\w*|setting)|walk-in|walking (pneumonia|boot)|went limp
      - gait\W+(\w+\W+){0,3}(not (be )?(tested|assessed|done|examined|evaluated)|deferred|nd|nt)
    signs:
      impaired:
        - cane|walker|rollator|crutch(es)?|limp\w*|antalgic|atax\w+|shuffl\w+|(wide|broad)[- ]based|spastic|stagger\w*|stumbl\w+|veer\w*|listing|drag\w*|festinat\w+|steppage|hemiparetic|waddl\w+
        - non-?ambulatory|(non|partial|toe[- ]touch)[- ]?weight[- ]?bearing|disturbance|disorder|dysfunction|training
  transportation:
    definition: Moving around using transportation (ICF d470-d489), such as driving, riding and wheelchair use
    subject: the patient's driving or wheelchair use
    cues: [wheelchair, wheel chair, scooter, power chair, public transportation, driving, drives, drove]
    patterns: ['(to|not|cannot|can|does|n.t|longer) drive', '(rides?|riding|takes?) (a |the |his |her |my )?(bus|bike|bicycle|train|motorcycle)']
    unless: ['(drove|drives|driving) (him|her|the patient)', '(no|avoid|against|photic) driving']
    needs_sign: true
    signs:
      impaired: ['wheel ?chair|scooter|power chair']
      unimpaired: ['drives|drove|rides?|can|(is|still|continues) driving']
  unspecified:
    definition: Other mobility (ICF d498-d499), such as general activity, exercise and scores like TUG, PSFS and FOTO
    subject: the patient's general activity or exercise
    cues: [activities of daily living, daily activities, adl, functional mobility, functional status, activity level, level of activity, sedentary, gym, exercises, tug, timed up and go, psfs, foto, deconditioned, deconditioning, performance status, ecog, karnofsky, gross motor, day to day activities, everyday activities, immobile, immobility]
    patterns:
      - (exercise|activity) (in)?tolerance|(physically|very|quite|fairly|remains|stays|is) active|(does|not|to|regular|no) exercise|exercising
      - (limited|decreased|impaired|poor|reduced|her|his) (mobility|activit(y|ies))|(normal|usual|recreational|household|functional) activities
      - (plays|playing) (golf|tennis|sports|soccer|basketball|football)|jogs|swims|works out
    unless: ['(home|strengthening|stretching|therapeutic|motion|breathing|kegel) exercises', '(resume|advised|encouraged|recommend\w*|continue) (\w+ ){0,3}(exercis|activit)\w+']
    signs:
      impaired: ['sedentary|decondition\w+|immobile|immobility|intolerance', '(ecog|performance status)\D{0,30}[1-4]', 'karnofsky\D{0,30}[1-8]0']
      unimpaired: ['active|gym|exercises|plays|jogs|swims|works out', '(ecog|performance status)\D{0,30}(0|zero)', 'karnofsky\D{0,30}(90|100)']
