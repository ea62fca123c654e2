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
reader: {cues_only: true}
scores:
  mention: {exact: false}
  impairment: {positive: [impaired], among: [impaired, unimpaired]}
unless:
  - '(gait|station|coord\w*(?=/)|romberg|balance|stance|transfers|ambulation|walking)\W+(?:(?!normal|negative|unremarkable|intact|steady|but)\w+\W+){0,4}(not (be |been )?(\w+ly )?(tested|assessed|done|examined|evaluated|performed|checked|observed|attempted)|deferred|untested|no mention|nd|nt|n/a)'
  - (did not|unable to|could not) (test|assess|check|evaluate|examine) (\w+,? ){0,4}(gait|station|balance)
  - (aggravating|exacerbating|easing|alleviating|relieving) factors?(?:(?!limit|difficult|unable).)*
signs:
  not_mentioned:  # a symptom alone is no limitation
    - pain(s|ful)?|hurts?|ach(e|es|ing)|discomfort|aggravat\w+|exacerbat\w+|reliev\w+|worse (with|when|on|after)|brought on|comes? on|tightness|dizz\w+|light-?headed\w*|vertigo|dyspne\w+|short(ness)? of breath|winded|angina|claudication|cramp\w*|palpitations|numbness|symptoms|sore(ness)?|saturations?
    - discuss\w+|(talked|spoke) about|educat\w+|teach|precautions|as tolerated|ad[- ]lib|diet and exercise
  impaired:
    - difficult\w*|trouble|problems? (with|in|\w+ing)|(gait|balance|walking|mobility|motor) (problems?|issues?)|issues with|unable|inability|incapable|cannot|can't|can ?not|could ?not|couldn't|barely|hardly|impossible|challeng\w+|too (\w+ )?(weak|painful|tired) to
    - limit(s|ed|ing|ations?)?|impair\w+|restrict(s|ed)?|hamper\w*|hinder\w*|prevent(s|ed|ing) (him|her)|(keeps?|kept) (him|her) from|disabl\w+|compromised|diminished|deteriorat\w+
    - (can|could|does) no longer|far from normal|(not|no longer|never|n't) (\w+ )?(able|capable|walk\w*|ambulat\w+|stand|sit|driv\w+|exercis\w+|lift|bear|get (up|out|around)|tolerate|participating|independent|steady|(very|as) active|normal)
    - (stopped|gave up|given up|give up|quit|refus\w+ to|avoids|lost (the|his|her) ability to) \w+|(can|could|for) only|only (able|walk\w*|stand|sit|lift)|(no|not) (more|longer|farther|further) than|(has|have|had|needs?) to (stop|rest|sit down)
    - assist(ance|ed|ant)?|assistive|(with|needs?|needed|requir\w+) (\w+ ){0,2}(help|aid|support)|(?<!in)dependen(t|ce)|supervision|stand-?by|contact[- ]guard|cga|sba|modified (and )?independen\w+|mod i|(min|mod|max) a|(one|two|[12])[- ]person|hold\w* (on|onto|the (hand)?rail\w*)
    - unstead\w+|unstable|instability|abnormal\w*|poor(ly)?|decreased?|reduced|slow(ly|ed|er|ing|ness)?|worsen\w+|(gotten|getting|become|is) (\w+ly )?worse(?! (with|when|on|after))|cut back|(one|1) at a time|declin\w+|struggl\w+|deficits?|defects?|affect(s|ed|ing)?|effect on|interfer\w+|loss of|los(es|t|ing)|hard (time|to|for)|awkward\w*|labored|(is|was|been|seems?|feels?|felt) (\w+ )?off(?! (and|of|the|work))
    - will (be able|improve|increase|demonstrate|tolerate|ambulate|report)|(to )(improve|increase|regain|restore|maximize)|goals?(?=\W+(is |of )?(trying )?to (walk|ambulate|transfer|stand|get))  # a goal implies a deficit
  unimpaired:
    - normal(ly)?|independen(t|tly|ce)|steady|stable|intact|unremarkable|wnl|wfl|within (normal|functional) limits|unassisted|unaided|unlimited|easily|with ease|well|good|excellent|fine(?! (motor|finger))|okay|appropriate|regularly|able to|narrow[- ]based|(on|under) (his|her) own|by (him|her)self
false_signs:
  impaired:
    - (normal|functional) limits|no (significant )?changes? in|assisted living|physician assistant|(weight|hearing|memory|hair|blood|vision) loss|los\w+ (of )?interest|loss of (consciousness|appetite|weight|bowel|bladder|sensation|feeling|vision|hearing)|los\w+ (\w+ ){0,3}(weight|pounds|consciousness)
    - (difficult\w*|trouble|problems?) (with )?(sleeping|swallowing|breathing|urinating|voiding|speaking|speech|hearing|concentrating)|(flat|normal|appropriate|and) affect
  unimpaired: ['(when|whenever|as|if|after) (he|she) (gets|stands|rises)|as well|well[- ](developed|nourished|healed|hydrated|child|appearing)|good (historian|deal)']
items:
  body_position:
    definition: Changing and keeping body position (ICF d410-d429), such as sitting, standing, transfers, balance and falls
    subject: the patient's standing, balance or transfers
    cues: [bed mobility, balance, imbalance, disequilibrium, romberg, rhomberg, stance, squat, squatting, kneel, stoop, crouch, bedbound, bed bound, bedridden, bed ridden, bedfast, hoyer, mechanical lift, rolling in bed, turning in bed, supine to sit, postural instability, postural stability, retropulsion, fall, fell, fallen]
    patterns:
      - transfers|transferring|transfer (from|to|training|with|skills|ability)|(to|pivot|person|can|cannot) transfer|sit[- ]to[- ]stand|confined to (\w+ )?bed
      - &falls (crumpled|collapsed|slid|slumped) to the (ground|floor)|(slipped|tripped) (on|over|and|in)
      - (get|got|getting|gets|rise|rises|rising|arise|arises|arising|climb\w*) (\w+ )?(up(?! (at|about|around|early|in the|(\w+ ){0,3}(times|night|to urinate|to void)))|(in and out of|on and off|into|out of|from|on|onto|off|off of) (\w+ ){0,2}(bed|chair|table|toilet|car|tub|bathtub|floor|couch|sofa|seat\w*|sitting|squat\w*))
      - (to|not|n.t|cannot|can|could|difficult\w*|trouble|problems?|tolerates?|limit\w+) (\w+,? ){0,3}(stand|standing|sit|sitting|bend|bending|roll over|turn over|turn in bed|lie (flat|down))|(standing|sitting|bending)(?= (\w+ ){0,3}(is|are|was|were|has become) (\w+ )?(difficult|limited|impossible))
      - stands|stood|sits (up|unsupported|alone|without|independently|with)|(standing|sitting) tolerance|pulls? to (a )?stand|unsteady (on (his|her) feet|(when|while|on) standing)|(feels?|feeling|felt|became|(he|she|patient) (is|was|has been)) (\w+ )?unsteady(?! (\w+ ){1,3}(gait|walk|ambulat))|unsteadiness(?! (of|in|with|when|while|on) (\w+ )?(gait|walk))
      - (gait|coord\w*)( and |, |/)station|station( and |, |/)(gait|coord\w*)|station(?=:? (is |was )?(normal|unremarkable|steady|unsteady|wide|stable|intact|unable))
    unless:
      - (fluid|electrolyte|acid-base|muscle|hormonal|chemical|nitrogen|the) (im)?balance(?! (is|was|problem|test))|balanced|balance of|stance phase|(has|had|have) to sit|stands? (\d|five|six|for|out|by|approximately|about \d)|(mayo|night) stand|long[- ]standing|(lateral|side|forward) bend\w*
      - (fell|falls?|falling|fallen) (back )?(asleep|(in)?to sleep|saturations?|pressures?|counts?|h(emoglobin|ematocrit)|ill|sick|short|apart|away|within|below|under|behind|out(?! of)|in love|in(to)? (an?|the) (\w+ ){0,4}(abscess|category|range)|off to|(to|from) (\d+(?!\d* ?(feet|foot|ft|stor))|normal)|as (his|her|the))
      - (pressure|bp|hemoglobin|hematocrit|count|platelets|saturations?|sats?|sugars?|levels?|scores?|performance|weight|creatinine|sodium|rate|hair|object|box|tree) (\w+ ){0,2}(fell|falls|falling|fallen)|(allowed|left) to fall
      - ((prior )?to )?transfer\w* (the )?(\w+ )?(to|from)(?! (\w+ ){0,2}(bed|\w*chair|toilet|commode|sit\w*|seated|stand\w*|supine|car|tub))|(to )?transfer\w* (\w+ )?care|(in|since|until|by|during) the fall(?! (when|he|she|and))|(spring|summer|rise),? (and |or )?(the )?fall|fall (and|or) (spring|winter)|fall (of (19|20)\d\d|semester|season|allergies|precautions|risk|prevention|in (\w+ )?(pressure|h(emoglobin|ematocrit)|count|saturation|weight))|(last|this|next|early|late) fall
    needs_sign: true
    signs:
      impaired: [*falls, 'off balance|fell|falls?|falling|fallen|imbalance|disequilibrium|retropulsion|sway\w*|bed[- ]?(bound|ridden|fast)|confined|hoyer|mechanical lift|positive rh?omberg|rh?omberg\W+(\w+\W+){0,2}(positive|present)|push\w* (off|up)|us(e|es|ing) (of )?(his|her) arms']
      unimpaired: ['negative(?! for)|absent|(no|without) (\w+,? ){0,7}rh?omberg|unsupported|can|could|(sits|stands|sitting|standing) (up|alone|on)|pulls? to|rises|gets']
  handling_objects:
    definition: Carrying, moving and handling objects (ICF d430-d449), such as lifting and use of the hand and arm
    subject: the patient's lifting or use of the hands
    cues: [lift, carry, carries, grasp, gripping, fine motor, fine finger, dexterity, handwriting, hand writing, micrographia, buttoning, clumsy, clumsiness, pincer grasp, hand function, reaching overhead, overhead reaching, overhead activities, overhead activity, overhead work]
    patterns:
      - (drop|hold|pick|open|reach|manipulat|grab|grip|handl|turn|throw|fasten)\w* (up |for |on ?to )?(\w+ ){0,2}(objects?|things|items|jars?|bottles?|cups?|glass|pens?|pencil|utensils|fork|spoon|dishes|keys?|door ?knobs?|buttons|toys?|ball|tools?|overhead)|(slips?|slipping|falls?|falling) (out of|from) (his|her) hands?|fine (\w+ )?movements|(feeds?|feeding) (him|her)self|writing(?= (is|was|has) )
      - (use|using) (of )?(his|her|the) (\w+ )?(hands?|arms?|upper extremit\w+)
      - (difficult\w*|trouble|problems?|unable|able|inability|cannot|can|not|impaired) (\w+,? ){0,3}(writ(e|ing)|typ(e|ing)(?! of)|reach(ing)?|grip(?! strength)|grab(bing)?|buttons?|tying|tie|push(ing)?(?! off)|pull(ing)?(?! (\w+ ){0,2}over)|throw(ing)?|make a fist|(rais\w+|lift\w*) (his|her|the) (\w+ )?arms?)
    unless:
      - (face|brow|heel|hoyer|mechanical|chair|stair|leg|shoe|chin|parasternal)[- ]?lift|lift\w* (\w+ ){0,2}(legs?|foot|feet|head|chair|off)|(heaves?|thrills?|murmurs?),? (\w+,? ){0,2}lifts?
      - carr\w+ (a|an|the) (\w+ )?(diagnosis|risk|pregnancy|gene|dissection|cane|epipen|inhaler)|reach (him|her|his|the (patient|family))|carr\w+ (\w+ )?(out|on|down|over)|(no|avoid) (heavy )?lifting|lifted|grasped|grasp reflex\w*|(hand )?grasps? (is|are|strength)|(without )?using (his|her) arms
    needs_sign: true
    signs:
      unimpaired: ['can|full use|lifts|carries|lifting weights|capable|holds|feeds|grasps|picks up|throws|reaches|pincer']
      impaired: ['drop\w* (\w+ ){0,2}(things|objects|items|cups?|dishes|utensils)|(out of|from) (his|her) hands?|(not|no longer) (\w+ ){0,2}(lift|carry)(ing)?|clums\w+|illegible|micrographia|shaky|smaller']
  walking:
    definition: Walking and moving (ICF d450-d469), such as gait, stairs and use of a cane or walker
    subject: the patient's walking
    cues: [walk, gait, ambulate, ambulating, ambulation, ambulatory, ambulator, nonambulatory, amb, upstairs, downstairs, stairs, cane, walker, rollator, crutch, limp, hobble, hobbling, bear weight, bearing weight, tandem, fww, rw]
    patterns:
      - non[- ]?weight[- ]?bearing|weight[- ]?bear(s|ing)?|(put|putting|place) (any |full )?weight on|(climb\w*|up|down|negotiat\w+) (\w+ ){0,2}steps|get(s|ting)? around
      - (to|not|cannot|can|difficulty|trouble) (run(ning)?|crawl(ing)?)(?! (a|an|the|out|some))|crawls|cruises|(runs|running|jogs|jogging) (\w+ ){0,2}miles?|drag\w* (his|her|the) (\w+ )?(foot|feet|legs?)
    unless:
      - ambulatory (or same|basis|eeg|ecg|surg\w+|care|clinic|blood|monitor\w*|setting|center|unit|ph)|walk-in|walk\w* off|ambulate (him|her)(?! own)|walking program|walk(ing|er) (pneumonia|boot|cast)|cam walker|sleep ?walk\w*|(went|was|became|go|goes|going) limp|(mrs?|ms|dr)\.? walker|dandy[- ]walker
      - (non[- ]?)?weight[- ]?bearing (\w+ )?(x-?rays?|views?|films?|radiographs?|surfaces?|portion|area|joints?)|(fell|fall\w*|slipped|tripped) (\w+ ){0,5}(stairs|steps|downstairs)|(in )?tandem (with|lesions?|stenos\w+|and ovoids?)
      - (while|when|as) (he|she) was walking|(was|while) walking ((?!\w+ly)\w+ )?(in|to|into|thr?ough|along|down|across|home|on|out|back|at|his|her)
    signs:
      impaired:
        - cane|walker|rollator|fww|rw|crutch(es)?|limp\w*|(?<!non-)(antalgic|atax\w+)|shuffl\w+|(wide|broad)[- ]?based?|spastic|stagger\w*|stumbl\w+|veer\w*|listing|drag\w*|festinat\w+|steppage|hemipare\w+|hemiplegic|waddl\w+|circumduct\w+|scissor\w*|trendelenburg|magnetic|parkinsonian|cautious|guarded|stooped|apraxi\w+|freez\w+|favor(s|ing)|foot ?drop|drift\w*|lurch\w*|wobbl\w+|hobbl\w+|hesitant|hunched|stiff[- ]legged|clumsy|trips|tripping|small steps|short steps
        - non-?ambulatory|(non|partial|toe[- ]touch|touch[- ]?down)[- ]?weight[- ]?bearing|disturbances?|disorders?|dysfunction|training|(ambulatory|gait|walking) (aids?|devices?)|(leg|knee|ankle) braces?|orthos[ie]s|afos?|prosthesis|less than (\w+ ){1,2}blocks?|changes? in (\w+ )?gait|gait changes?
      unimpaired: ['non-?(antalgic|ataxic)|miles?|daily|every day|for exercise|(times|days) (a|per) week']
  transportation:
    definition: Moving around using transportation (ICF d470-d489), such as driving, riding and wheelchair use
    subject: the patient's driving or wheelchair use
    cues: [wheelchair, wheel chair, w/c, scooter, power chair, powerchair, public transportation, driving, drives, drove]
    patterns: ['(to|not|cannot|can|does|n.t|longer|still) driven?', '(rides?|riding|takes?|pedals?) (a |the |his |her |my )?(bus|bike|bicycle|tricycle|train|motorcycle)', '(unable to|cannot|difficulty|trouble) rid(e|ing)']
    unless:
      - (drove|drives?|driving) (him|her|the patient)(?! own)|(no|avoid|against|photic) driving|driving (response|force|licen[sc]e)|(while|when|was) (\w+ (was|is) )?(driving|riding)
    needs_sign: true
    signs:
      impaired: ['wheel[- ]?chair|w/c|scooter|power ?chair']
      unimpaired: ['drives|drove|rides?|takes|pedals|can|(is|still|currently|continues|resumed|back to|continues to|does) (driving|drive)']
  unspecified:
    definition: Other mobility (ICF d498-d499), such as general activity, exercise and scores like TUG, PSFS and FOTO
    subject: the patient's general activity or exercise
    cues: [activities of daily living, activity of daily living, daily living activities, daily activities, daily activity, adl, iadl, self care, functional mobility, functional status, functional limitation, functional deficit, functional decline, functional abilities, functional ability, activity level, level of activity, sedentary, gym, tug, timed up and go, psfs, foto, deconditioned, deconditioning, debility, debilitated, performance status, ecog, karnofsky, kps, gross motor, day to day activities, day to day activity, everyday activities, immobility, homebound, housebound, housework, chores, yard work, overall function, total care, lack of exercise]
    patterns:
      - (exercise|activity) ((in)?tolerance|capacity)|(physically|very|quite|fairly|pretty|extremely|highly|less|remains|stays|keeps|is|not as) (in)?active|(less|more|fully|not very) mobile|car(e|es|ing) (for|of) (him|her)self|(give|gave|given) up (\w+ )?(sports|golf|tennis|exercise)|used to exercise|an active (\w+ )?(man|woman|child|person|individual|life\w*)|for exercise|(does|not|n.t|unable to|able to|regular|no|little|much) exercises?|(he|she|patient|and|also|still|\w+ly) exercises(?! (were|are|for|to))|exercising
      - (limit\w+|decreased|impaired|poor|reduced|loss of|lost|her|his|with|overall|in|for) ((?!bed|wheelchair|community)\w+ )?mobility|mobility (is|was|loss|issues?|problems?|deficits?|skills)|(limit\w+|restrict\w+|decreased|reduced|curtail\w*|interfer\w+ with|affect\w*) (\w+ ){0,2}activit(y|ies)|(normal|usual|regular|recreational|household|functional|physical|sporting|work) activities
      - work[- ]related activities|(outdoor|leisure|community) activities|daily (routine|tasks|functioning)|(difficulty|trouble|help|assistance|independent) (with|in|for) (dressing|bathing|toileting)
      - (plays?|playing|participat\w+ in|active in) (\w+ )?(golf|tennis|sports|soccer|basketball|football|baseball|softball|volleyball|hockey)|golfs|jogs|swims|hikes|works out|working out|aerobics|(is|was|remains|largely) immobile
    unless:
      - (\w+ing|therapy|motion) and exercises|for exercise (test\w*|stress|oximetry)|sedentary activit\w+|(decreased|reduced) (seizure|fetal) activity|(\w+ )?activities (can|may) be resumed
      - (resume|advised|encouraged|recommend\w*|continue|return to) (\w+ ){0,3}(exercis|activit)\w+|(is|an|very|remains) active (\w+ )?(bleed\w*|infection|disease|issue|problem|smoker|process|labor|lesion|and alert|alert|ingredient)|(is|very) active,? (and )?alert|alert,? (and )?(is |very )?active
      - (neck|joint|eardrum|cord|cords|fold|membrane|uterus|patella\w*|spine|tongue|shoulder)s? (\w+ ){0,5}mobility|(\w+ ){0,2}mobility of|(was|while|when) (exercising|playing|working out)|in gym|(seizure|sexual|electrical|cardiac|disease|epileptiform) activit\w+
    needs_sign: true
    signs:
      impaired: ['down to|dropped|lack of|(no|little) (\w+ )?exercise(?![- ]induced)|used to exercise|total care|less mobile|tolerance\D{0,30}(half a|one|1|a few) block|tolerance.{0,30}(yards|feet)|sedentary|inactive|less active|decondition\w+|debilit\w+|immobile|immobility|intolerance|(home|house)bound|delay\w*|curtail\w*', '(ecog|performance status)\D{0,30}([1-4]|one|two|three)', '(karnofsky|kps)\D{0,30}[1-8]0']
      unimpaired: ['active|fully|for exercise|(his|her) own|resumed|returned to|back to|(does|performs|completes|manages)(?! not)|average|gym|exercis(es|ing)|plays?|playing|participates|golfs|jogs|swims|hikes|works out|aerobics', '(ecog|performance status)\D{0,30}(0|zero)', '(karnofsky|kps)\D{0,30}(90|100)']
