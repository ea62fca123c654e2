# The words that deny a mention, or make it past, hypothetical or someone else's. negation.py reads them.
# All are regular expressions for whole words in any letter case.

# A trigger stands `before` the mention, or closely `after` it. A checklist's `ignore` lists these names.
triggers:
  denied:
    before:
      - no|not|never|without|nor|neither|den(y|ies|ied|ying)|negative( for)?|neg|nil|w/o|free of|absence of
      - \w+n['’]t|ruled out for|rather than|nothing to suggest|fail(s|ed)? to (show|demonstrate|reveal)|\(-\)
    after:
      - (is|are|was|were) (not (present|seen|noted|identified|reported|evident)|absent|denied|negative)|ruled out
      - (?<=[:-]\s)(no|none|negative|denie[sd]|absent|nil)|(?<=-)free|denied$|none$
  past:
    before:
      - (past|prior|previous|remote|medical) (\w+ )?history|pmh|previously|formerly|originally|initially presented|at (the time of )?diagnosis|years? ago|in (19|20)\d\d|used to|in the past(?! (\w+ )?(\d|few|day|week|month|couple|several))
      - (has|had|have|with) (a |an )?(known |long |longstanding )?(history of|h/o|hx of)|^(history of|h/o|hx of)
    after:
      - in the past(?! (\w+ )?(\d|few|day|week|month|couple|several|medical))|years? ago|as a child|last year|in (19|20)\d\d
  resolved:
    before: ['no (longer|more|further)|resolution of|recovered from|resolved(?! (with|after|by|on))']
    after:
      - (?<!not )(?<!n't )(resolved|subsided|cleared( up)?|gone|went away|disappeared|abated|ceased)|(has|have) (since )?stopped|stopped (\w+ ){1,3}ago|broke(?! out)
  hypothetical:
    before:
      - if|should (he|she|they|you|there|the patient)|in case|unless|risks? (of|for)|risks|toxicities|to (prevent|avoid)|prophyla\w+
      - (watch|monitor|call|return|look out)\w* (\w+ ){0,4}for(?! (a )?follow)|(may|can|could|might) (cause|develop|experience|occur|feel|notice)|possibility of
      - (possible|potential) side effects?|side effects? (includ\w+|such as)|warned|in the event|rule out|r/o|(prn|p\.r\.n\.?|as needed)( for)?
    after: ['prophylaxis|precautions?|risk|prevention']
  advice:
    before:
      - instruct\w+|advis\w+|urged|must(?= not| $)|we will|would like (him|her) to|encourag\w+|recommend\w*|counsel\w+|(asked|told)( \w+)?( not)?(?= to| $)|avoid(ing|ance)?|refrain|resume
      - ^(discharge )?activit(y|ies)( and \w+)?(?=:)|^(\d+\. )?(do not|no heavy)|(?<!goal )(is|are) (not )?to|may (not|return|weight|walk|drive|shower)|should|will (remain|not|be (\w+[- ]){0,2}\w*bearing)
    after: [as tolerated]
  family:
    before:
      - family (history|hx)|fhx?
      - (mother|father|mom|dad|sister|brother|sibling|son|daughter|wife|husband|aunt|uncle|cousin|grand(mother|father|parent)|parent|roommate)s? (also |who |both |all )?(has|had|have|died|with|is|was|suffer\w+|uses|developed)(?! (\w+ )?(notic|not|report|concern|worr|observ|brought|seen|said|stat|describ)\w*)
    after: ['in (his|her|their|the) (mother|father|sister|brother|family)']

# Words that limit or extend the reach of a trigger.
cues:
  # These hold a trigger's words and are none.
  not_triggers:
    - no (significant )?(change|improvement|relief|increase|better)|not (only|improv\w+|reliev\w+|better|controlled|help\w+|chang\w+)
    - without (\w+ )?(relief|improvement|contrast)|(not|n't|cannot) (be )?(\w+ly )?(ruled? out|excluded?)|whether or not|gram[- ]negative
    - not (been )?(feeling|doing) well|(not|n't) (recall|remember) (the|her|his)|without (feeling|getting|becoming)
    - (?<=presents )with (a )?history of|(?<=presented )with (a )?history of|(?<=admitted )with (a )?history of
    - history of(?=.{0,60}\b(for|x|over) (the )?(past|last|about|\d+|one|two|three|several|a few)( \w+)? ?(hour|day|week|month))
  # Where a clause ends, and a trigger's reach with it.
  breaks:
    - but|however|although|though|except|yet|aside from|apart from|other than|whereas|because|due to|secondary to|now|currently|still|until
    - (presents?|(?<!initially )(?<!originally )presented|presenting|comes? in|came in|admitted|complain(s|ed|ing) of(?! any)|c/o|positive for|who)
    - (and|,) (he |she |they |the patient )?(also )?(has|had|have|is|was|does|did|reports?|notes?|admits?|feels?|continues?|developed|states?|walks|ambulates|uses|needs|requires|remains|endorses)|(when|after) (he|she)(?= fell)|(and|,) (often|frequently|sometimes|occasionally)
    - (and|,) (he|she|the patient|there (is|are|was|were))|\(\+\)
    - (?<=, )(\w+ly |most )(suggestive of|consistent with|compatible with|(suspicious|concerning|worrisome) for)
    - (and|,) (an?|the) (\w+ ){1,5}(revealed|showed|reveals|shows)
  # A denial with one of these takes back an earlier mention: "Vomited twice. Has not vomited since."
  present_time: ['now|today|currently|since|any ?more|presently|at (this|the present) (time|point)|at present']
  # These take back every earlier mention in their section.
  all_clear:
    - (all (of )?(this|these|that)|(all|these|those|his|her|the) symptoms) (has|have|had) (\w+ )?(resolved|subsided|gone)
    - none of (these|those) symptoms|(now|currently|since been) (\w+ )?(asymptomatic|symptom[- ]free)