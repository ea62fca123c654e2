# The words that tell an event's day, a fall's place, a drug's dosing, how firm a code status is, and whom a note names.
# Regular expressions for whole words in any letter case. <name> stands for a part.
parts:
  state: >-
    confused|disoriented|delirious|combative|agitated|restless|aggressive|irritable|drowsy|lethargic|sleepy|groggy|unresponsive|tearful|withdrawn|anxious|paranoid|unsteady|wobbly|weak|hallucinating|yelling|screaming|crying|unable|not|less
  fell: fell|slipped|tripped|slid
  month: jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?
  date: >-
    \d{4}-\d\d-\d\d|(?<![-/.])([0-2]?\d|3[01])[-.]([0-2]?\d|3[01])[-.](20)?\d\d(?![-./]\d)|(?<![/.])([0-2]?\d|3[01])/([0-2]?\d|3[01])(/\d\d(\d\d)?)?(?!/| ?(pain|tabs?|strength))
  ordinal: \d\d?(st|nd|rd|th)?
  # "LE" is also a lower extremity.
  late_entry: >-
    (late (entry|note|charting|documentation)|l\.?e\.?(?= for)|(?<![^\n])l[./]e\.?|^le(?=\W+\d+\W\d+\W\d))\W{1,3}(([a-z]+|\d\d?:?\d\d)\W{1,3}){0,3}?
  prn: p\.?r\.?n\.?|as[- ](needed|required)
  paper: orders?|[pm]ol?st|form|paperwork|directive|status|code|dna?r|dni

cues:
  # When an event happened
  day:
    - today|tonight|this (morning|am|afternoon|evening|pm|shift)|yesterday( evening| night)?|yest|last (night|nite|noc|evening)|overnight
    - '(\d\d?|one|two|three|four|five|six) days? ago|day #?\d\d?(?! ?(of|/) ?\d)|\d\d? days?(?= (post|s/p|after))'
    - (mon|tues|wednes|thurs|fri|satur|sun)days?|tues?|weds?|thurs?|fri|on (mon|sat|sun)
    - <date>|<month>\.? <ordinal>|<ordinal> <month>|(?<=on the )\d\d?(st|nd|rd|th)(?! floor)
  history:
    - (?<!since )(?<!from )(?<!than )(?<!the )(?<!this )last (month|year|spring|summer|autumn|winter)|(months?|years?) ago|look-?back
    - (in|between|during|(?<!since )(?<!from )last) (early |late |mid-?)?(?!mar\b)<month>(?!\.? \d|['’])
    - (present (on|at)|from|before|prior to) admission
  before_a_date: ['(on|of|from|dated)\W+$']
  before_another_day: ['(since|until|till|thru|through|by|next|due|for|pain|rated|rates it)\W+$']
  late_entry: ['<late_entry>(<date>|\d\d?-\d\d?(?!-)|<month>\.? <ordinal>|<ordinal> <month>)', '<late_entry>(yesterday|last night|\w{3,6}day)']
  clock:
    - (?<![/#.:-])(?<!since )(?<!until )(?<!room )(?<!rm )(?<!in )((1[0-2]|0?[1-9])(:?[0-5]\d)? ?[ap]\.?m|([01]?\d|2[0-3]):[0-5]\d|([01]\d|2[0-3])[0-5]\d)(?![/-]| ?(mg|ml|cc|units?)\b)
  # What happens around an event, and has a time of its own
  before_another_time: ['(notified|told|informed|updated|paged|called(?! to)|aware|given|seen|checked|toileted|(re)?assessed)( \w+){0,3}? ?@? ?$']
  # Dosing
  prn: ['<prn>|(per|at|on|upon) ((his|her|their|res|resident|pt|patient)([''’]s)? )?request']
  scheduled: ['sched(uled)?|routine|around the clock|[btq]id|qhs|qd|daily|nightly|times? a day|q ?\d+ ?h\w*|every (\d+ hours|\w+ing|day|night)|(mouth|po) at (bedtime|hs)']
  dosing_lead: ['(<prn>|sched(uled)?|routine):?( (dose|doses|of|po|im|sl|oral|order|for|[\d.]+ ?mg)){0,3} $']
  prn_follow_up: ['prn (administration was|follow-? ?up|effectiveness)']
  renewal: ['renew(ed|s|al)?|re-?ordered|extended (for|x|another|through|until)']
  old_dose: ['(was|previously|formerly|(down|up|reduced|decreased|lowered|increased|raised|changed) from) (on |taking )?[\d.]+ ?(mg|mcg)']
  # Code status
  decided:
    - (co-?)?signed|elect(s|ed)|chose|chooses|decided|decision|as of|effective (today|now|immediately|\d+)
    - (chang(ed|ing)|updated|switched)( her| him)? (to|from)|new (\w+ )?<paper>|now (an? )?(dna?r|full code|no cpr|do not)
    - <paper> (was |is |has been )?(changed|updated|ordered|received|obtained|written|entered|completed)
    - (received|obtained|wrote|written|entered|completed) (an? |the )?<paper>
  undecided:
    - (no|not|never|\w+n['’]t|yet to|await\w*|until|unless|if|will|to be|needs?)( (yet|been|be|a|any|the|to|he|she|it|is))* (new|sign\w*|deci[ds]\w+|chang\w+|order\w*)
    - blank|undecided|unsigned|pending
  discussed: ['(rais|ask|discuss|consider|question|explain|offer|suggest|recommend|talk|think|mention)\w*|information|would like|brought up']
  recorded: ['orders?|status|per|verified|confirmed|(on|in) (the )?(chart|file|place)|(is|remains) (an? )?dna?r|[pm]ol?st']
  # One person's news, even in a message to everyone
  someone:
    - <fell>|had a fall|(was|just) found|^found|(he|she)('s| is| was| has| had| needs| seems)|mrs?\.? \w+
    - (?<!a )(?<!any )(?<!each )(?<!every )(?<!the )(resident|res|pt|patient) (is|was|has|had|found|refused|c/o)
    - (?-i:[A-Z][a-z]+) ((is|was|seems|has been) (very |more |really )?(?!not|less)<state>|found|refused|c/o)
  rule: ['if|when(ever)?|any(one|body)?|every|each|who']
  fell: [' ((just|has|also) )?(<fell>|fallen|had a fall|(was )?found on)']
  # Rooms
  measure: ['sugar|glucose|bs|bg|cbg|fsbs|accu-?che\w+|finger ?stick|bp|systolic|pressure|pulse|hr|heart rate|temp\w*|fever|weigh\w+|reading|sodium|result']
  not_a_room: [' ((is|was) (his|her|the|my|what)|and (he|she)|when|on (re)?check|now(?=[,.]))']
  acts: ['(''s|’s|:)| (has|had|needs|wants|refus\w+|c/o|<fell>)']
  units: ['mg|mcg|ml|cc|units?|lbs?|pounds|kg|feet|ft|steps|min(ute)?s?|h(ou)?rs?|days?|weeks?|sec(ond)?s?|degrees|bpm|[ap]m|percent|this (am|morning)|fasting|over|out|before|after|at \d+|and \d+|called']
  elsewhere: ['(into|outside|near|past|next to|across from|by|toward|towards) (room |rm )?$']

# Where a fall happened. The place that is named nearest to it wins.
places:
  bathroom: ['(bath|rest|wash|shower|tub|spa) ?room|toilet|shower|br|commode']
  bedroom: ['(bed|recliner)(side)?|bedroom|(his|her|their|own|res|resident|pt|patient)([''’]s)? (room|rm)|in (the )?(room|rm)|nightstand|dresser|closet']
  hallway: ['hall(way)?|corridor|nurses?[''’]?s? station|elevator|stairs?|stairwell']
  dining room: ['dining( (room|rm|area|hall))?|cafeteria']
  common area: ['(day|activity|activities|tv|living|sun|common|rec) ?(room|rm|area)|lounge|lobby|chapel|salon|beauty shop']
  therapy room: ['gym|(therapy|rehab) (room|rm|area)|parallel bars']
  outside: ['patio|courtyard|garden|parking lot|porch|sidewalk|outdoors|van|curb']

words:
  titles: mr mrs ms miss mister mx
  staff_titles: dr doctor nurse np pa chaplain pastor father
  credentials: rn lpn lvn cna md np don lsw pharmacy hospital street
  companions: >-
    daughter dtr son wife husband sister brother niece nephew granddaughter grandson friend aide cna rn lpn per thanks
    hi st saint
  # Before a surname, any other word with a capital is taken for a first name.
  openers: >-
    a also and as at about after before but by for from if in is of on or re so to was when with while has had did does
    can could will would should please pls fyi update note ok okay yes no just now then today tonight yesterday morning
    saw see seen found find check checked call called gave give told tell ask asked helped help assisted sent send took
    moved reviewed assessed evaluated visited regarding admitted discharged weighed walked resident res pt patient
    he she they it who i we someone somebody mom dad never nearly almost apparently reportedly hello hey room rm bed
    monday tuesday wednesday thursday friday saturday sunday am pm
  # In a text in capitals, these and the openers are the words that are not taken for names. So are the longer words
  # that end in -ed, -ing or -tion, but for `names_like_verbs`.
  ordinary: >-
    the an this that these those his her him their them our my your its all any each every both some not nor than
    because since until though although however once where why how what which whether here there again still too very
    into onto near beside behind between over under off out up down without against around toward towards through during
    are were be been am have having do dont doesnt didnt isnt wasnt cant wont cannot might must shall needs need
    wants want says said say seems seem looks look feels feel thinks think know knows knew heard hear keep keeps kept
    let lets get gets got go goes went come comes came take takes taken bring brings brought put puts make makes made
    meet met left leave sit sits sat stood stands slept sleeps sleep woke wakes wake ate eats eat drank fed feed
    fell falls slid hit hurt hurts hold held give gives given help helps watch monitor assist assess review visit visits
    move walk walks weigh turn change remind reminder start stop try tried use uses used refuses reports states denies
    asks calls wear wears spoke speak lunch dinner supper breakfast meals meal meds dose doses therapy activities bingo
    evening night afternoon overnight tomorrow shift week weekend earlier later soon already always often sometimes
    maybe only even well good poor sorry thank thanks urgent new next last first two three pain labs order orders
    husband wife son daughter sister brother roommate visitor bp bs sugar pulse pressure weight temp sats alarm
  names_like_verbs: >-
    alfred mildred winifred wilfred manfred eldred jarred mohamed mohammed muhammed rasheed waleed khaled saeed
    irving sterling channing fleming blessing manning browning cushing harding keating whiting
  name_extras: mr mrs ms miss dr jr sr ii iii iv
  # Too common as words to name anyone without a title or a first name.
  everyday_surnames: >-
    walker cane white black brown green gray grey long short young little small day may march april june august will
    good best new fall falls hall house home ward west east north south hill rice fish cook king page price bell
    wood stone park field lane love hope rose foley braden norton parkinson hoyer morse large low head hand foot back
    winter summer spring snow rain frost church chair bath bed rest strong weeks monday friday sunday early still call
    case nurse rash burns sharp bright well wells power powers key coffee lunch light ball may mark bill
