# The words that say what a mention means, beside the triggers in checklist/context.yaml.
# Regular expressions for whole words in any letter case. <name> stands for one of the parts.
parts:
  not: not|never|(ca|wo|do|does|did|is|was|are|were|has|have|had|could|would)n'?t|cannot
  relative: >-
    mother|father|sister|brother|sibling|son|daughter|dtr|wife|husband|spouse|partner|aunt|uncle|cousin|niece|nephew|grand(mother|father|parent|son|daughter|child|ma|pa)|parent|child|roomm?ate|roomie|friend|neighbou?r|visitor|caregiver
  staff: aide|cna|nurse|therapist|housekeeper|staff member|volunteer|co-?worker|(another|other) (resident|patient)
  be: is|are|was|were|be|been|being
  told: >-
    notifi\w+|aware|updated|told|informed|called|reports?|reported|reporting|says?|said|saying|states?|stated|thinks?|feels? (that|like)|notic\w+|note[sd]|observ\w+|saw|seen|found|concern\w*|worr\w+|asks?|asked|asking|request\w*|wants?|describ\w+|denies|brought|brings|witness\w*|mention\w*|here|present|visit\w*|bedside|help\w*|assist\w*|question\w*|agree\w*|giv\w+|gave|recommend\w*|suggest\w*|educat\w+|taught
  number: \d+|a|an|one|two|three|four|five|six|seven|eight|nine|ten|several|few|many|some|couple( of)?

cues:
  # Denial
  denials: ['0(?= (s/s|c/o|falls?|signs?|behaviors?))|zero|ø|(do|does|did|is|was|has|have)nt|free from|no longer']
  wide_denials: ['den(y|ies|ied|ying)|negative( for)?|neg|nil|free of']
  not_denials: ['not (sure|certain|clear|like|as|that|too sure)|no (doubt|wonder|problem(?=[,.!]))|^(no|nope)(?=,)|if not|<not> (remember|recall|know (why|how|when)|explain)|<not> (be )?(sure|tell|help|wait|stop\w*)(?= \w+ing| if| whether)']
  denied_after:
    - '\s*[-:=?]\s*(no|none|neg(ative)?|denie[sd]|absent|nil|0(/10)?)(?=\s*([.,;]|$|noted|today|this|reported))'
    - '[ -]free|\s+((level|score|rated|is|was|at) )*0(/10| out of 10)?(?![.\d])'
    - '\s+((screen\w*|test|work-?up|assessment) )?((is|was|came back) )?(negative|neg)(?! for)'
    - '\s+(<be> )?not (present|seen|noted|observed|reported|an issue)'
  inability: ['<not>|unable|no longer']
  unable: ['(can''?t|cannot|could ?n[o'']?t|not able to) (\w+ ){0,2}$']
  ends_denial:
    - (?<!suffer )(?<!suffering )from|after|since|when|while|before|during|following|so|then|just|only|post|s/p|despite|r/t|related to|-(?= )
    - (injur(y|ies)|marks?|bruis\w+|fractures?|reason|cause|witness\w*) (noted )?(with|for|of|to)|(help\w*|reliev\w+|touch\w*|control\w*) (the|his|her)
  new_statement:
    - <be>|has|had|have|he|she|i|we|res|resident|pt|patient|more|very|really|still|now|increas\w+|seems?|appears?|looks?|c/o|reports?|needs?|uses?|using|fell|found|refus(ed|es|ing)|walk(ed|s)|remains?|continues?|today|tonight|a (bit|little)|slightly|quite
  present_verb: ['<be>|remains?|continues?|persists?|today|again']
  # Doubt
  doubt: ['(<not>|unable to) (be )?(\w+ly )?(rule out|exclude|r/o)( \w+){0,3}\s*$|(not sure|unsure|unclear|not clear) (if|whether)( \w+){0,4}\s*$']
  hedges:
    - possibl[ey]|poss|probabl[ey]|likely|suspect\w*|suspicio\w+|question(able| of)|query|(may|might|could) (be|have|need|want|get|become)|maybe|perhaps|whether|differential
    - concern(ing)? for|consider(s|ing)?|thinking (about|of)|ask(s|ed|ing)? about|(screen|assess|evaluat|observ|check|eval)\w* (\w+ )?for|signs? to watch|(fear|afraid|scared) of\s*$|looks like\s*$|prevent\w*|with (any )?signs of
  hedges_after:
    - precautions?|risks?|prevention|protocol|prophylaxis|mats?|screen(ing)?|vs\.?|versus|(<be> )?(possible|suspected|unlikely)|(cannot|can't) be (ruled out|excluded)
  question: ['(is|are|was|were|did|does|do|has|have|any|could|would|should)']
  # The finding is taken for granted: "can we do anything for her pain?"
  known:
    - (for|with|about|from|after|of|since|caus\w+) (his|her|the|this)( \w+)?\s*$|(gave|given|took|received|medicated|administered)( \S+){0,6} for( \w+){0,2}\s*$|anything for( \w+)?\s*$
  # Time
  history:
    - (?<!day )(?<!days )(?<!week )(?<!weeks )(?<!month )(?<!months )(?<!hour )(?<!year )(?<!/7 )(?<!/52 )(?<!/12 )(history|hx)( of)?(?! of present)(?!:)|h/o|pmhx?|(prior(?! to)|previous|past|remote|former)( \w+){0,2}\s*$|(months?|yrs?|years?) ago|(?<!since )last (year|spring|summer|winter)
  long_ago: ['in past(?! \w)|(months?|mos?|yrs?|years?) (ago|back)|last (month|year|spring|summer|winter)|(in|during) (a |the )?(19|20)\d\d|in (his|her) (youth|teens|\w+ties)']
  recent: ['tonight|this (morning|am|afternoon|evening|shift|week)|yesterday|last night|overnight|again|just|recent(ly)?|current']
  ongoing: ['started|began|begun|onset|ever since|for (the )?(past|last)|for <number> (months|years)']
  over: [',? (\w+ )?(which |that |and )?(has |have |is |are )?(now |since |completely |all )?(resolved|gone|cleared)(?! (with|by|after))']
  # Whose
  other_person: ["(<relative>|<staff>)s?|(?<=his |her )(mom|dad)|(mom|dad)(?= (had|died))|^(mom|dad)(?=:)"]
  as_object:
    - (to|with|w/|at|by|per|from|for|toward|towards|about|told|called|notified|updated|informed|asked|hit|hitting|pushed|saw|recogni[sz]e|misses|missing|got|given|took|since) ((his|her|the|a|an|their|pt'?s|res'?s) )?\s*$
  back_to_resident: ['he|she|him(?!self)|res|resident|pt|patient|mom|dad|mrs?|ms|<told>|so|about|(?<=\w)[,;] \w+']
  done_to_resident: ['him|her(?! own)|found']
  staff: ['(<staff>)s?']
  subject_verb:
    - ('s\s*((own|recent|new|bad|last) )?$|(also |who |both |just |recently |herself |himself )*(<be>|has|had|have|died|suffer\w+|uses|takes|developed|got|gets|seem(s|ed)|became|started|broke|fell|with)|(also|just|recently|very|who)\s*$)
  others_before:
    - family (history|hx)|fhx?|^(my|i) (back|knee|shoulder|head|feet|own|slipped|tripped|fell|hurt|have a|am (so )?(tired|exhausted))
    - her (husband|son|brother|father), (he|who)|his (wife|daughter|sister|mother), (she|who)
  others_after: ['in (his|her|their|the) (<relative>|family)s?(?!''s)(?=\s*([.,;]|$|and))|runs in the family']
  # Course
  usual: ["as (usual|always|ever)|(his|her|the) usual|at (his |her )?baseline|(is|are) (his|her) baseline|unchanged|chronic(ally)?|long-?standing|same as|per usual|baseline(?= \\w)"]
  usual_after: ['\W+((same )?as (usual|always|ever|before)|(that''?s|which is) (normal|usual)|no change|unchanged)']
  better: ['less|improv\w+|better|resolving|easing|clearing']
  worse: ['more|worse|worsen\w+|increas\w+|new(ly)?(?! \w+s\b)|sudden(ly)?|acute(ly)?|escalating|weaker|sleepier']
  again: ['again|another|(second|2nd|third|3rd) (fall|time)(?! (in|this (week|month)))']
  yesterday: ['yesterday''?s?|last (night|evening)''?s?']
  this_week: ['(mon|tues|wednes|thurs|fri|satur|sun)day''?s?|weekend|last week|days ago|other (day|night)']
  known_event: ['(his|her|the|that|both|those|recent|last|post|s/p|since|after|from|re|f/u|up on)[ :-]+(\w+ )?falls?|fall (f/u|follow[ -]?up|review|huddle|report|day \d)|(weeks?|wks?) ago']
  before_admission: ['(admit\w*|admission).*(fell|falls?) at home|(prior to|before) (his |her )?(admission|admit)|admitted (\w+ ){0,3}(after|for|following|s/p|with) (a )?fall']
  # Drugs
  allergy: ['allerg(y|ies|ic)|intoleran\w+|(reaction|anaphylaxis) to']
  allergy_after: ['allerg(y|ies)|intolerance|as an? (allergy|adverse reaction)']
  requests:
    - (can|could|may|should|shall) (we|i|you|he|she|they|\w+ (have|get|try))|would (you|like)|(ok|okay|alright) (to|if)(?=.*\?)|is it (ok|okay|alright)|wondering|recs? (for|to)|do you want|any chance|what about|how about
    - request\w*|ask(s|ed|ing)? (\w+ )?(for|about|if|to)|(?<!not )(?<!n't )wants?(?!,)|recommend(s|ed|ing)?|suggest\w*|consider\w*|advised?(?! (not|against))|needs? (\w+ ){0,2}(order|script|refill|rx|renewal)s?|(please|pls) (order|renew|refill|send)
  requests_after: ['(\w+ )?(<be> )?(requested|recommended|suggested)|refill (needed|please|pls)']
  granted: ['(and|,) (it )?(was )?(given|gave|received)|continue|to (avoid|stay on)']
  bare_verb: ['(ok|okay|start|give|try|hold|stop|increase|decrease|resume|restart|add|d/?c|or)']
  conditional: ['^\W*(if|should (he|she))|(if|unless) (\w+ ){2,8}?(then|may|will|can|could|would)(?! swallow)|(may|might|could|would) (also )?(need|benefit|require|try|use|be)|options? (\w+ ){0,4}(use|be|is|includ\w+)|such as|possibl[ey]']
  if_after: [' (\S+ ){0,3}if']
  not_taken: ['(<not>|den(y|ies|ied)) (\w+ ){0,2}(on|tak(e|es|en|ing)|us(e|es|ed|ing)|had|tried|have|getting)( any)?\s*$|avoid\w*( \w+)?\s*$']
  not_taken_after: [',? (\S+ ){0,3}(not taking|contraindicated)']
  once_taken: ['(had been|used to be) (on|taking)\s*$']
  replaced: ['(switch|chang|convert|transition)\w* (\w+ ){0,2}from( \w+)?\s*$|(instead|in place) of( the| his| her)?\s*$|(switch|replac)\w*( the| his| her)?\s*$']
  replaced_after: ['(<be> )?(switched to|replaced)']
  replacing: ['((switch|convert|transition)\w* (\S+ ){0,6}|chang\w+ (\w+ )?(from )?(\S+ ){1,3})to\s*$|replac\w+ (\S+ ){0,4}(with|by)\s*$']
  set_course: ['(x ?|for )<number> ?(d|days?|nights?|weeks?|wks?|doses)']  # an order with no verb
  in_use: ['on|his|her|been|us(ed|ing)|tried|had']
  ends_verb: ['(which|who|that|since|allergic|levels?|labs?|to (treat|help|see)|parameters?|with (his|her))|(?<=\w), on|(and|,) (he|she|we|i|they|the patient)(?= \w+ \w)']
  no_object: ['\w+(ed|en|d|t)(?=\s*([.,;!]|$|(at|per|by|for|this|today|tonight|x\d|again|with|as|due|it)\b))']
  denied_verb: ['(<not>|no|without|no need to) ((been|be|yet|to|ever|further|more|any|dose) ){0,2}\s*$']
  # Rooms
  units: ['mg|mcg|ml|cc|units?|lbs?|pounds|kg|feet|ft|steps|min(ute)?s?|h(ou)?rs?|days?|weeks?|sec(ond)?s?|degrees|bpm|[ap]m|percent|this (am|morning)|fasting|over|out|before|after|at \d+|and \d+|called']
  elsewhere: ['(into|outside|near|past|next to|across from|by|toward|towards) (room |rm )?$']

# `named` is no action. It is listed to keep an earlier verb from reaching the drug.
actions:
  refused:
    before: ['refus\w+|declin(ed|es|ing)|sp(it|at|its|itting) out|(wo|would|will )n[o'']?t (take|swallow|accept)|would not (take|swallow)|<not> want|pocket(ed|ing)']
    after: ['refused|declined|sp(it|at) (it |them )?out']
  held:
    before: ['(with)?h[eo]ld(ing)?|skip\w*|paus\w+|omit\w*|missed|suspend\w*']
    after: ['(with)?held|on hold|skipped|paused|omitted|missed|suspended']
  stopped:
    before: ['stop\w*|discontinu\w+|d/?c(''?e?d|''?ing)?(?! (home|to|on|summary))|(?<!weaning )(?<!weaning her )(?<!weaning him )(?<!tapering )(?<!taper )(?<!wean )off( of)?|finish(ed|es)|done with|completed|no longer (\w+ )?(on|tak\w+|needs?|us\w+)|quit|cancel\w*|no more']
    after: ['stopped|discontinued|d/?c(''?e?d)?|finished|completed?|cancell?ed|ended|is done']
  changed:
    before: ['(in|de)creas(e|ed|ing)|reduc(e|ed|ing|tion)|lower(ed|ing)?(?= (the|his|her|dose)|\s*$)|rais(e|ed|ing)|taper\w*|wean\w*|titrat\w+|adjust\w*|chang(e|ed|es|ing)|doubl(e|ed|ing)|halv\w+|cut(ting)?|bump\w*|upp(ed|ing)|(go|going|went) (up|down)|gdr']
    after: ['(in|de)creased?|reduced|reduction|lowered|raised|taper(ed)?|weaned|titrated|adjusted|changed|doubled|halved|cut|bumped|upped']
  started:
    before: ['(re)?start(ed|ing|s)?|beg[aiu]n(ning)?|initiat\w+|commenc\w+|add(ed|ing)?|resum\w+|(put|placed?|putting) (\w+ )?(back )?on|prescrib\w+|prescriptions?|rx|order(ed)?|new (order|med\w*|script)|new(?=\s*$)|e-?scribed|try|trial|first dose|n\.?o\.|discharged (\w+ )?(on|with)']
    after: ['(re)?started|begun|initiated|commenced|added|resumed|prescribed|ordered|to (start|begin)|starts']
  given:
    before: ['g[ai]ve|given(?! (a )?(prescription|script|rx))|giving|administ\w+|received|got(?! (a |an |the )?(script|order|rx))|took|accepted|(pre)?medicated|appl(y|ied)|inject\w+|infus\w+|infiltrat\w+|instill\w+|bolus\w*|(last|extra|one|a) dose|one extra|had (\w+ )?(prn|dose)|(treated|prepped|cleansed|cleaned|irrigated|anesthetized) (\w+ ){0,3}with']
    after: ['given|administered|applied|injected|infused|infiltrated|instilled|taken at|accepted|(was|were) (used|taken)']
  named:
    before: ['continu\w+|cont|remains? on|(<be>|still|currently|already|stays?) on|takes|taking|keep|maintain\w*|same']
    after: ['continue[sd]|unchanged']

words:
  titles: mr mrs ms miss mister mx
  staff_titles: dr doctor nurse np pa chaplain pastor father
  credentials: rn lpn lvn cna md np don lsw pharmacy hospital street
  companions: >-
    daughter dtr son wife husband sister brother niece nephew granddaughter grandson friend aide cna rn lpn per thanks
    hi st saint
  name_extras: mr mrs ms miss dr jr sr ii iii iv
  # Too common as words to name anyone without a title or a first name.
  everyday_surnames: >-
    walker cane white black brown green gray grey long short young little small day may march april june august will
    good best new fall falls hall house home ward west east north south hill rice fish cook king page price bell
    wood stone park field lane love hope rose foley braden norton parkinson hoyer morse large low head hand foot back
    winter summer spring snow rain frost church chair bath bed rest strong weeks monday friday sunday early still call
    case nurse rash burns sharp bright well wells power powers key coffee lunch light ball may mark bill
