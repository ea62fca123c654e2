# The words that mark form items and standing text.
# Regular expressions for whole words in any letter case. <name> stands for a part.
parts:
  "yes": yes|y|present|positive|true
  "no": >-
    (none|not|no) (noted|observed|reported|present|voiced|apparent)|none|no|n/a|n|0(/10| of \d+)?|nil|never|denie[sd]|absent|neg(ative)?|false
  schedule: >-
    as needed|prn|daily|nightly|[bt]id|qid|q?hs|qd|q ?\d+ ?h(ou)?r?s?|(a|per|every|each) (day|shift|morning|evening|night)|every \d+ hours|at bedtime|in the (morning|evening)|\d+ days

cues:
  # Forms
  answer:
    - >-
      (?:\s?[(\[]y(es)? ?/ ?no?[)\]][:?]?|[:?]|\s?=|\s-(?=\s)|( ?\.){4,80}+| ?…{2,40}+)\s{0,8}(<yes>|<no>)(?=[ \t]*($|[\r\n;|(*•]|[.,](?!\d))|[ \t]{2}|[ \t](?-i:[A-Z])[\w /]{0,30}:)
  last_answer: ['(<yes>|<no>)$']
  first_answer: ['\s*(yes|y|no|n)']
  last_yes: [<yes>$]
  ticked_yes: ['(yes|y)(?!/)']
  "no": [<no>]
  denial: ['no(?![)\]])|not|non|none|never|without|denie[sd]|free|absent|negative|allerg\w+|rescinded|revoked']
  opening_denial: ['\s*(no (new|changes?|further|signs?|recent|apparent)|denies)']
  own_denial: ['un-?witnessed|unobserved|disagree']
  hedge: ['risks?|alerts|draft|if|monitor|observe|precautions?|education|plan|offered|discussed']
  # Words that may stand beside a finding in a question without making it a risk or a plan
  plain:
    - any|new|a|an|the|or|and|is|was|has|had|did|does|resident|patient|y|n|yes|no|noted|observed|occurred|present
    - today|this|shift|since|last|observation|evaluation|assessment|from|baseline

  # Standing text
  standing_type: ['(care|service) ?plan|plan of care|kardex|teaching|education']
  meeting_type: ['conference|meeting|review|discussion']
  focus: ['focus|problem|need']
  goal: ['goals?']
  interventions: ['interventions?']
  approach: ['approach(es)?']
  # These are tried at the start of each clause.
  opens_standing:
    # What to look for
    - ((will|to|please|pls|cont(inue)?|staff|nursing) ){0,3}(monitor|observe|watch|assess|screen)( [\w/]+){0,4}? (for|s/sx?|signs)
    - ^(monitoring(?=:)|(monitor|observe)(?! (\w+ed|was|is|went|shows)\b))
    - (report (any|new|signs|s/sx?)|(notify|call|tell|alert)( [\w/]+){1,4}? (if|for any|of any)|hold (for|if))
    - ^(standing orders?|indications?|parameters|precautions)( \w+)?(?=:)
    # A form's title
    - ^[\w /&-]{0,40}(?-i:Screen(ing)?|SCREEN(ING)?|Checklist|CHECKLIST)(?=( \(.{0,40}\))?$)
    # A list of diagnoses
    - ^(pmhx?|(past )?medical history|problem list|(\w+ )?diagnoses)(?=:)
    - ^(\w+ )?(dx|diagnosis)(?=:.*,)
    # Teaching
    - ^((resident|res|pt|patient|family|staff) (was |were )?)?(re-?)?(educated|instructed|taught|counseled|encouraged to (report|call))
    - ^(teaching|education)(?=:| (\w+ )?(on|re|regarding|about)\b)
  schedule: ['<schedule>(?= (for|related to|r/t) )']
  # An order's reason, which follows its schedule, runs on over a comma only in a list of short items.
  indication:
    - (for|related to|r/t) (?!being)[^,;"\r\n]{1,200}(, ?(or |and )?\w+(?=[,;.]|$| or | and )( (or|and) \w+)?)*
  given: ['given|gave|administered|received|medicated|took|used']
  # Standing text stops short of the clause that has one of these.
  news:
    - today|tonight|yesterday|last (night|evening)|this (am|pm|morning|afternoon|evening)|(at|@) ?\d\d?:?\d\d|now
    - c/o|significant|refused|declined
    - (?<!if )(fell|found|slid)
  # In a care plan, by contrast, "The resident has…" is the usual wording.
  statement:
    - (?<!if )(?<!when )(?<!who )(?<!that )(s?he|they|resident|res|pt|patient)(['’]?s (been|very|so|really)| (is|was|has|had|seems|keeps|said|says|states|stated))
