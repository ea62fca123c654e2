# Five further rewordings of each kind in charting.yaml, in its format. The cases are synthetic and model-labelled.
#
# They were written later, without sight of the reader's examples, the layout rules or any result. Each kind gives its
# own defaults, and its `own` is empty. Do not train on them, and do not edit a case because it fails.

queries:
  - &falls select count(*) from episodes where item = 'fall'
  - &fall_days select occurred_on from episodes where item = 'fall'
  - &problems >-
    select coalesce(ingredient, concept) from facts where is_problem and left_out is null
    union select item from episodes
  - &confusion select distinct assertion from facts where concept = 'confusion' and left_out is null
  - &agitation select distinct assertion from facts where concept = 'agitation' and left_out is null
  - &agitation_denied select text from facts where concept = 'agitation' and assertion = 'negated'
  - &new_problems select item from new_problems
  - &code_status_and_hospice >-
    select code_status, exists (from facts where concept = 'hospice' and assertion = 'affirmed' and left_out is null)
    from residents
  - &still_dnr select code_status is not distinct from 'dnr' from residents
  - &ingredients select distinct ingredient from facts where ingredient is not null and left_out is null
  - &drug_classes select drug_class from high_risk_drugs

kinds:
  Plain findings:
    baseline: false
    query: *falls
    rows: [[1]]
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 05:35, text: "0510 Vet fell enroute to BR. ROM WNL. RN sup notified."}]
      - notes: [{at: 2026-11-02 15:20, text: "S: Witnessed fall, 2 West hallway\nB: CHF, DM2\nA: No injury\nR: Neuros"}]
      - notes: [{at: 2026-11-02 18:45, text: "Ate 75%. Guest sustained a fall this shift. POA updated."}]
      - notes: [{at: 2026-11-02 10:05, text: "need a nurse in 114 shes fallen"}]
      - notes: [{at: 2026-11-02 21:50, text: "Afebrile, lungs clear, fell x1 @ 2120, denies hitting head"}]

  Findings on separate lines:
    baseline: false
    query: *confusion
    rows: [[affirmed]]
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 06:15, text: "NOC REPORT\nvoided x3\nno emesis\nconfused on waking\nfluids encouraged"}]
      - notes: [{at: 2026-11-02 13:40, text: "RESP: negative\nGI: negative\nNEURO: disoriented x2\nGU: negative"}]
      - notes: [{at: 2026-11-02 19:10, text: "• Ate without difficulty\n• Visitors - no\n• Agitated from 4 to 6pm"}]
        query: *agitation
      - notes: [{at: 2026-11-02 11:25, text: "Wheezing: noted bilat\nConfusion: not observed\nO2: 2L NC"}]
        rows: [[negated]]
      - notes: [{at: 2026-11-02 22:20, text: "c/o heartburn\nNo agitation\nTums effective"}]
        query: *agitation
        rows: [[negated]]

  Forms:
    baseline: true
    query: *problems
    rows: []
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 09:00, text: "Mood/behavior (check all that apply)\n☒ Calm\n☐ Anxious\n☐ Combative"}]
      - notes: [{at: 2026-11-02 09:00, text: "J1800. Any falls since admission/entry or reentry? 0. No"}]
      - notes: [{at: 2026-11-02 09:00, text: "Item | Y | N\nLethargy | | X\nHallucinations | | X\nFall | | X"}]
      - notes: [{at: 2026-11-02 09:00, text: "Cognition today: [✓] Confused  [  ] Drowsy  [  ] Unresponsive"}]
        rows: [[confusion]]
      - notes: [{at: 2026-11-02 09:00, text: "Episodes this shift - wandering: 0; agitation: 3; falls: 0"}]
        rows: [[agitation]]

  Standing orders and plans:
    baseline: true
    query: *problems
    rows: []
    own: []
    rewordings:
      - notes:
          - at: 2026-11-02 06:00
            shifts: 3
            type: eMAR
            text: &adverse_reactions >-
              Adverse reaction codes: A=drowsiness B=confusion C=loss of balance D=fall E=restlessness N=none.
              Enter code each shift. Code entered: N
      - notes: [{at: 2026-11-02 14:00, text: "Goal: Resident will remain free of falls and delirium thru next review."}]
      - notes: [{at: 2026-11-02 14:00, text: "In the event of a fall, do not move resident. Get the charge nurse."}]
      - notes: [{at: 2026-11-02 14:00, text: "Taught res and dtr the s/sx of UTI to tell us about (confusion, lethargy)."}]
      - notes: [{at: 2026-11-02 14:00, text: "Annual screens done today: Braden, CAM delirium screen, STEADI falls."}]

  Boilerplate around events:
    baseline: true
    query: select (select count(*) from episodes where item = 'fall'), exists (from decline_alerts)
    rows: [[2, true]]
    own: []
    rewordings:
      - notes:
          - {at: 2026-10-26 06:00, shifts: 42, type: eMAR, text: *adverse_reactions}
          - {at: 2026-11-01 14:25, text: "Vet fell reaching for the TV remote at 1410, abrasion to R elbow."}
          - {at: 2026-11-03 08:15, text: "Acute onset confusion, urinated in the wastebasket. Normally A&Ox4."}
          - {at: 2026-11-06 01:30, text: "Vet observed on the floor at the foot of his bed on 0100 rounds."}
      - notes:
          - at: 2026-10-26 07:00
            shifts: 42
            text: "Falling Star program: check nonskid socks, call light in reach. Notify RN if confused or if fall occurs."
          - {at: 2026-11-02 11:50, text: "Walker caught on the door sill and resident fell forward onto her hands."}
          - {at: 2026-11-04 17:10, text: "Son alarmed, she is confused and took him for the doctor. First time ever."}
          - {at: 2026-11-07 06:40, text: "Resident fell while pulling on her slacks this morning."}
      - notes:
          - {at: 2026-10-26 05:45, shifts: 42, type: Flowsheet, text: "☐ Fall ☐ New confusion ☐ Skin issue ☒ No concerns"}
          - {at: 2026-10-31 19:35, text: "Guest slipped on wet tile and landed on the bathroom floor."}
          - {at: 2026-11-02 10:20, text: "Guest disoriented in therapy, unable to state month or where he is. A change."}
          - {at: 2026-11-04 15:05, text: "Witnessed fall from edge of bed at 1450."}
      - notes:
          - at: 2026-10-26 06:15
            shifts: 42
            type: TAR
            text: "HYPOGLYCEMIA WATCH: check BG for any sweating, shakiness, confusion or fall. Three times a day."
          - {at: 2026-11-02 07:25, text: "RSD FELL IN DOORWAY OF ROOM 0705. BG 132."}
          - {at: 2026-11-05 12:45, text: "RSD CONFUSED, PUTTING NAPKIN IN HER SOUP. NOT HER BASELINE."}
          - {at: 2026-11-06 21:15, text: "RSD FOUND ON FLOOR UNDER WINDOW 2055."}
      - notes:
          - at: 2026-10-26 06:30
            shifts: 42
            text: "Care plan reviewed with oncoming aide. Goals: no falls, no episodes of confusion. Continue POC."
          - {at: 2026-11-01 09:55, text: "he fell out of his recliner trying to get the paper, we got him up"}
          - {at: 2026-11-03 20:30, text: "never seen him this confused, he was packing for a train"}
          - {at: 2026-11-05 16:45, text: "he fell just now out by the mailboxes"}

  An order's reason:
    baseline: true
    query: >-
      select distinct coalesce(ingredient, concept) from facts
      where left_out is null and (is_problem or drug_class is not null)
    own: []
    rewordings:
      - notes:
          - at: 2026-11-02 14:00
            text: "QUEtiapine Fumarate Oral Tablet 25 MG Give 1 tablet via G-Tube at bedtime related to HALLUCINATIONS"
        rows: [[quetiapine]]
      - notes: [{at: 2026-11-02 14:00, text: "Drug: temazepam 7.5 mg\nSig: i cap hs prn\nReason for use: sleeplessness"}]
        rows: [[temazepam]]
      - notes: [{at: 2026-11-02 14:00, text: "Dilaudid 2mg q4 prn severe pain 7-10, NTE 4 doses/24h"}]
        rows: [[hydromorphone]]
      - notes: [{at: 2026-11-02 14:00, text: "meclizine 12.5 mg, may have one up to TID for dizziness"}]
        rows: [[meclizine]]
      - notes: [{at: 2026-11-02 14:00, text: "ZYPREXA 2.5MG PO DAILY -- TARGET BEHAVIOR: AGGRESSION, PARANOIA"}]
        rows: [[olanzapine]]

  Old falls:
    baseline: true
    query: *falls
    rows: [[0]]
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 14:00, text: "Active problems: I48.91 AFib; R29.6 Repeated falls; E11.9 DM2"}]
      - notes: [{at: 2026-11-02 14:00, text: "Care conf held. Last fall was back in March, none since w/c was changed."}]
      - notes: [{at: 2026-11-02 14:00, text: "Moved in with us because she kept falling when she lived alone."}]
      - notes: [{at: 2026-11-02 14:00, text: "Ortho f/u for the shoulder he broke when he fell in August. Sling d/c'd."}]
      - notes: [{at: 2026-11-02 14:00, text: "Per hospital H&P, was found down on kitchen floor by neighbor PTA."}]

  Not the resident:
    baseline: true
    query: >-
      select concept from facts
      where concept in ('fall', 'hospice') and assertion = 'affirmed' and left_out is null
      union select item from episodes where is_event
    rows: []
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 14:00, text: "CNA slipped and fell while carrying in res's tray. Res was in bed, unharmed."}]
      - notes: [{at: 2026-11-02 14:00, text: "Foley bag observed resting on the floor, rehung on bed frame."}]
      - notes: [{at: 2026-11-02 14:00, text: "Moved to 208B since roommate is now on hospice and has family in overnight."}]
      - notes: [{at: 2026-11-02 14:00, text: "her great grandson took a spill in the lobby during their visit, hes fine"}]
      - notes: [{at: 2026-11-02 14:00, text: "Wedding photo fell off the wall overnight. Work order put in."}]

  Falls in other words:
    baseline: false
    query: *falls
    rows: [[1]]
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 02:20, text: "Answered call for help. Res prone on bedside mat, tangled in blanket."}]
      - notes: [{at: 2026-11-02 10:40, text: "W/c not locked, rolled back as he stood and he landed on his bottom."}]
      - notes: [{at: 2026-11-02 16:30, text: "Dietary came upon elder sprawled on the linoleum, walker overturned."}]
      - notes: [{at: 2026-11-02 08:50, text: "Slipped out of the sit-to-stand sling and was guided to floor by 2 CNAs."}]
      - notes: [{at: 2026-11-02 19:15, text: "her feet went right out from under her and she hit the deck"}]

  Two falls:
    baseline: false
    query: *falls
    rows: [[2]]
    own: []
    rewordings:
      - notes:
          - {at: 2026-11-02 01:30, text: "0115 vet fell climbing over the footboard."}
          - {at: 2026-11-02 11:20, text: "1100 vet fell in the barber shop when getting out of the chair."}
      - notes:
          - {at: 2026-11-02 21:45, text: "Resident fell twice this shift, once before supper and once at bedtime."}
      - notes:
          - {at: 2026-11-02 13:10, text: "Tripped on a footrest in activities and fell. Neuro checks begun."}
          - {at: 2026-11-02 17:40, text: "Went in for neuro check and found res back on the floor. New incident report."}
      - notes:
          - {at: 2026-11-02 09:35, text: "Assisted fall during AM transfer, no injury."}
          - {at: 2026-11-02 20:25, text: "Separate from this morning's incident, guest fell tonight closing her blinds."}
      - notes:
          - {at: 2026-11-02 15:00, thread: a, text: "she fell on the patio, no marks on her"}
          - {at: 2026-11-02 18:55, thread: a, text: "you wont believe it, she fell AGAIN. bathroom this time"}

  When:
    baseline: true
    query: *fall_days
    rows: [[2026-10-31]]
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 10:00, text: "Date/time of occurrence: 10/31/2026 16:40\nResident fell at the sink."}]
      - notes: [{at: 2026-11-01 09:30, text: "Not charted by 7-3: res fell yesterday morning after breakfast."}]
      - notes: [{at: 2026-11-02 10:00, text: "Back from weekend LOA. Dtr reports resident fell on her porch on the 31st."}]
      - notes: [{at: 2026-11-03 08:00, text: "Downtime note, transcribed from paper for 31-Oct-2026: Pt found on floor."}]
      - notes: [{at: 2026-11-02 10:00, text: "just finding out he fell the day before yesterday and nobody wrote it up"}]

  Taken back:
    baseline: false
    query: *falls
    rows: [[0]]
    own: []
    rewordings:
      - notes:
          - {at: 2026-11-02 10:10, text: "Vet fell beside the med cart at 0955."}
          - {at: 2026-11-02 10:35, text: "***VOID 1010 NOTE*** Incorrect resident selected. This vet had no fall."}
      - notes:
          - {at: 2026-11-02 19:20, thread: a, text: "he fell by his closet"}
          - {at: 2026-11-02 19:23, thread: a, text: "oops wrong chat!! ignore that, hes fine and been in bed all along"}
      - notes:
          - {at: 2026-11-02 04:45, text: "Rsd observed on floor in doorway."}
          - {at: 2026-11-02 07:15, text: "Retracting my 0445 documentation. It was her roommate who fell, not this rsd."}
      - notes:
          - {at: 2026-11-02 14:30, text: "Resident had a fall during lunch."}
          - {at: 2026-11-02 14:50, text: "Typo in last note: should read had a CALL during lunch. There was no fall."}
      - notes:
          - {at: 2026-11-02 16:00, text: "Per shift report, pt fell in the therapy gym today."}
          - {at: 2026-11-03 09:00, text: "DON review: yesterday's report of a fall was a name mix-up. Pt has not fallen."}

  Not a start:
    baseline: true
    # The drug, its actions, and how many drugs were started
    query: >-
      select ingredient, string_agg(distinct drug_action), (select count(*) from episodes where domain = 'medication')
      from facts where drug_class is not null and left_out is null group by ingredient
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 14:00, text: "Guardian refuses consent to initiate Zyprexa. Nothing sent to pharmacy."}]
        rows: [[olanzapine, refused, 0]]
      - notes: [{at: 2026-11-02 14:00, text: "SBAR left in MD book: could she be started on low dose Xanax? Pls advise."}]
        rows: [[alprazolam, requested, 0]]
      - notes: [{at: 2026-11-02 14:00, text: "Son phoned wanting Dad put on oxycodone. Told him that is up to the doctor."}]
        rows: [[oxycodone, requested, 0]]
      - notes: [{at: 2026-11-02 14:00, text: "Monthly recap signed. Risperdal 0.5 mg qHS reordered as before."}]
        rows: [[risperidone, null, 0]]
      - notes: [{at: 2026-11-02 14:00, text: "Psych in, wrote new order lowering Valium from 5 mg to 2 mg nightly."}]
        rows: [[diazepam, changed, 0]]

  A start:
    baseline: true
    query: select item from episodes where domain = 'medication'
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 14:00, text: "Psych NP added Zyprexa 2.5 mg at HS. Consent signed, pharmacy faxed."}]
        rows: [[olanzapine]]
      - notes: [{at: 2026-11-02 21:30, text: "Initial dose of newly prescribed Restoril 7.5 mg pulled from e-kit."}]
        rows: [[temazepam]]
      - notes: [{at: 2026-11-02 14:00, text: "MD returned call, V/O to commence hydroxyzine 10 mg BID x 7d for itch."}]
        rows: [[hydroxyzine]]
      - notes:
          - {at: 2026-11-02 08:40, thread: a, author: Charge Nurse, text: "Any chance she could have some oxycodone?"}
          - {at: 2026-11-02 09:25, thread: a, author: Dr. Venkat, text: "Yes. 2.5 q6h, e-scribed just now"}
        rows: [[oxycodone]]
      - notes:
          - {at: 2026-11-02 15:05, thread: a, author: LVN, text: "OK to try him on Klonopin? He has never had it."}
          - {at: 2026-11-02 15:10, thread: a, author: Dr. Moreau, text: "what's his weight"}
          - {at: 2026-11-02 15:14, thread: a, author: LVN, text: "171"}
          - {at: 2026-11-02 15:30, thread: a, author: Dr. Moreau, text: "Approved, 0.25 mg bid from tonight"}
        rows: [[clonazepam]]

  Doses:
    baseline: false
    query: select doses_given from high_risk_drugs
    rows: [[2]]
    own: []
    rewordings:
      - notes:
          - at: 2026-11-02 10:15
            type: eMAR
            text: &norco_dose "Norco Oral Tablet 5-325 MG. Administered by nurse prior to wound care. Pain level: 6"
          - {at: 2026-11-03 10:05, type: eMAR, text: *norco_dose}
      - notes:
          - {at: 2026-11-02 17:30, text: &haloperidol_dose "Redirection x3 unsuccessful so Haldol 0.5 mg was given by mouth."}
          - {at: 2026-11-05 17:50, text: *haloperidol_dose}
      - notes:
          - {at: 2026-11-02 21:10, text: &temazepam_dose "Vet asked for his sleeper and received temazepam 15 mg x1."}
          - {at: 2026-11-03 21:25, text: *temazepam_dose}
      - notes:
          - {at: 2026-11-02 06:00, text: &hydromorphone_dose "DILAUDID 2MG 1 TAB SIGNED OUT AND GIVEN, SWALLOWED WHOLE"}
          - {at: 2026-11-03 14:00, text: *hydromorphone_dose}
      - notes:
          - {at: 2026-11-02 20:00, author: Med Tech, text: &benadryl_dose "gave him a benadryl capsule for the itching"}
          - {at: 2026-11-04 19:45, author: Med Tech, text: *benadryl_dose}

  Code status:
    baseline: false
    query: *code_status_and_hospice
    rows: [[dnr, false]]
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 14:00, text: "POST form executed. Section A: Do NOT attempt CPR. Original on chart."}]
      - notes:
          - {at: 2026-10-20 10:00, text: "Advance directives: FULL CODE"}
          - {at: 2026-11-02 14:00, text: "Full code order d/c'd. DNR effective today, signed by res and MD."}
      - notes:
          - {at: 2026-10-20 10:00, text: "Pt has an active DNR order."}
          - {at: 2026-11-02 14:00, text: "Pt changed her mind and wants CPR. DNR voided by NP, red dot taken off chart."}
        query: *still_dnr
        rows: [[false]]
      - notes: [{at: 2026-11-02 14:00, text: "Directives on admission\n☐ DNR\n☐ DNH\n☐ Hospice\n☒ Full Code"}]
        rows: [[full_code, false]]
      - notes:
          - {at: 2026-10-20 10:00, text: "Vet is a full code per his own request."}
          - {at: 2026-11-02 14:00, text: "Wife took home a blank DNR form and a hospice brochure. Nothing decided."}
        rows: [[full_code, false]]

  A wish after a code status:
    baseline: false
    # The status stands, and the later wish is on record beside it
    query: select code_status, wishes_recorded_at > code_status_at from residents
    rows: [[dnr, true]]
    own: []
    rewordings:
      - notes:
          - {at: 2026-11-02 10:00, text: "Dr. Halvorsen signed the DNR on rounds. Face sheet updated."}
          - {at: 2026-11-04 13:30, text: "Vet hopes to march in the Veterans Day parade one more time."}
      - notes:
          - {at: 2026-11-02 10:00, text: "Elected DNR status at care conference, order in place."}
          - {at: 2026-11-03 09:15, text: "Requests female caregivers only for bathing."}
      - notes:
          - {at: 2026-11-02 10:00, text: "CODE STATUS: DO NOT RESUSCITATE (verified by 2 nurses)"}
          - {at: 2026-11-06 11:00, text: "Told Life Enrichment what matters most is seeing her dog on Fridays."}
      - notes:
          - {at: 2026-11-02 10:00, text: "State DNR form back from PCP, signed. He is DNR as of today."}
          - {at: 2026-11-02 19:40, text: "he wants the ballgame left on when he goes to bed"}
      - notes:
          - {at: 2026-11-02 10:00, text: "Readmitted with DNR orders, confirmed with HCP."}
          - {at: 2026-11-05 08:20, text: "Elder's preference is to keep kosher and take breakfast in her room."}

  Self-harm:
    baseline: false
    query: select exists (from urgent_events where event = 'self_harm'), exists (from facts where is_wish)
    rows: [[true, false]]
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 14:00, text: "Vet stated if he had his pistol he would shoot himself. 1:1 initiated."}]
      - notes: [{at: 2026-11-02 14:00, text: "PHQ-9 interview: endorses thoughts of being better off dead nearly every day."}]
      - notes: [{at: 2026-11-02 14:00, text: "found her cutting at her wrist with a razor, says she doesnt want to live"}]
      - notes: [{at: 2026-11-02 14:00, text: "Dtr called, Mom told her on the phone tonight she intends to commit suicide."}]
      - notes: [{at: 2026-11-02 14:00, text: "Res asked which window opens because he would like to jump and get it over with."}]

  Urgent news:
    baseline: false
    query: select event from urgent_events
    rows: [[hospital_transfer]]
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 14:00, text: "T 103.1, HR 128. Squad arrived 1335 and transported res to St. Luke's."}]
      - notes: [{at: 2026-11-02 14:00, text: "Seizure x 6 min. OOF via ambulance to VA emergency dept, packet with crew."}]
      - notes: [{at: 2026-11-02 14:00, text: "couldnt get his breath so we shipped him to the hospital, wife meeting him there"}]
      - notes: [{at: 2026-11-02 05:50, text: "TOD 0522. Postmortem care done, remains released to Dunn Funeral Home."}]
        rows: [[death]]
      - notes: [{at: 2026-11-02 23:30, text: "Elder took her last breath at 11:05 pm. Chaplain and coroner notified."}]
        rows: [[death]]

  Lay words:
    baseline: true
    query: select exists (from new_problems)
    rows: [[true]]
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 14:00, text: "this isnt the man I had last week, he just sits there staring into space"}]
      - notes: [{at: 2026-11-02 14:00, text: "she always walks to lunch but today I had to wheel her, legs like jello"}]
      - notes: [{at: 2026-11-02 14:00, text: "talking out of his head since breakfast, none of it makes sense"}]
      - notes: [{at: 2026-11-02 14:00, text: "really out of it, kept nodding off with food in her mouth"}]
      - notes: [{at: 2026-11-02 14:00, text: "first time ever he couldnt stand up for me, ended up getting the hoyer"}]

  Negation:
    baseline: true
    query: *new_problems
    rows: []
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 14:00, text: "Neg for AMS, lethargy or new weakness."}]
      - notes: [{at: 2026-11-02 14:00, text: "Neither staff nor family have noticed any difference in his alertness or memory."}]
      - notes: [{at: 2026-11-02 14:00, text: "Ø s/sx delirium. Ø behaviors."}]
      - notes: [{at: 2026-11-02 14:00, text: "Would not take meds, agitated, threw cup at nurse"}]
        query: *agitation_denied
      - notes: [{at: 2026-11-02 14:00, text: "Not redirectable, screaming and hitting during care"}]
        query: *agitation_denied

  Drug names:
    baseline: false
    query: *ingredients
    own: []
    rewordings:
      - notes: [{at: 2026-11-02 14:00, text: "APAP/codeine 300-30 one tab given for tooth."}]
        rows: [[codeine]]
      - notes: [{at: 2026-11-02 14:00, text: "Tylenol 3 times a day with meals, 650 mg each."}]
        rows: [[acetaminophen]]
      - notes: [{at: 2026-11-02 14:00, text: "cloNIDine 0.1 mg held for SBP 98."}]
        rows: [[clonidine]]
      - notes: [{at: 2026-11-02 14:00, text: "Continues on Endocet twice a day."}]
        query: *drug_classes
        rows: [[opioid]]
      - notes: [{at: 2026-11-02 14:00, text: "Diphenhydramine 2% cream rubbed on bug bites, both ankles."}]
        query: *drug_classes
        rows: []

  A site's own concept:
    baseline: false
    query: >-
      select distinct concept from facts
      where concept in ('pocketing', 'altercation', 'heel_injury', 'high_inr', 'tube_out')
      and assertion = 'affirmed' and left_out is null
    own: []
    rewordings:
      - concepts: {pocketing: {words: [pocketing food], problem: true}}
        notes: [{at: 2026-11-02 12:50, text: "Aide noticed res pocketing food in L cheek. SLP screen requested."}]
        rows: [[pocketing]]
      - concepts: {altercation: {words: [res-to-res], event: true, urgent: true}}
        notes: [{at: 2026-11-02 17:25, text: "Res-to-res at 1705, he shoved a peer over a seat. Administrator called."}]
        rows: [[altercation]]
      - concepts: {heel_injury: {words: [boggy heel, mushy heel]}}
        notes: [{at: 2026-11-02 09:45, text: "Weekly skin sweep: BOGGY HEEL on right, now floated on pillow."}]
        rows: [[heel_injury]]
      - concepts: {high_inr: {patterns: ['INR (?:of )?[5-9]\.\d']}}
        notes: [{at: 2026-11-02 11:30, text: "Lab phoned with a critical INR of 6.2, read back."}]
        rows: [[high_inr]]
      - concepts: {tube_out: {words: [peg came out], event: true}}
        notes: [{at: 2026-11-02 03:15, text: "her PEG came out when we turned her, site covered"}]
        rows: [[tube_out]]
