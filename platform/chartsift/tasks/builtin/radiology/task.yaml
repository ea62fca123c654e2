kind: checklist
description: The state of the cancer in a radiology report, and the organs with cancer or an indeterminate finding.
options: [absent, present]
ignore: [denied, resolved, hypothetical, family]  # a known cancer counts
search: {nearest: 0}  # every sentence about an organ is near in meaning, normal or not
scores:
  organs: {items: ["cancer_*", "indeterminate_*"]}
  status:  # every option is positive, so F1 is accuracy
    items: [status]
    positive: &statuses [no_evidence_of_disease, unclear, disease_present, stable, treatment_response, progression, mixed]
items:
  status:
    definition: The state of the cancer; disease_present also when it is first seen or cannot be compared
    subject: the cancer
    options: *statuses
    wording:
      no_evidence_of_disease: there is no cancer
      unclear: it is unclear whether there is cancer
      disease_present: there is cancer
      stable: the cancer is unchanged
      treatment_response: the cancer has shrunk
      progression: the cancer has grown
      mixed: some has grown and some has shrunk
    patterns:
      - &malignant 'metasta\w+|mets|\w*carcinoma\w*|malignan\w+|neoplas\w+|cancer\w*|tumou?rs?|lymphoma|\w*sarcoma|melanoma|myeloma|hypermetabolic|fdg[- ]avid'
      - &lesion 'mass(es)?(?! effect)|nodules?|lesions?|(lymph)?adenopathy|hypodensit\w+'
      - '(stable|progressive|progression of|residual|recurrent) disease|disease progression|(partial|mixed|treatment) response'
    needs_sign: true
    signs:
      unclear:
        - &indeterminate 'indeterminate|too small to characteri[sz]e|further (evaluat|characteri|work)\w+|(uncertain|unclear|unknown) (etiology|significance)|incompletely characteri[sz]ed|differential'
        - &hedged '(mass(es)?|nodul\w+|lesions?|densit\w+|opacit\w+|focus|foci|nodes?|\w*adenopathy)\b.{0,160}\b((may|might|could) (\w+ )?(represent|reflect|be)|follow[- ]?up|biopsy|correlation|recommended|nonspecific|excluded)'
        - &doubtful '(suspicious|complex|enhancing|spiculated|noncalcified|ill-defined) (\w+ ){0,3}(mass(es)?|nodules?|lesions?|cysts?)|(neoplasm|malignancy|tumou?r|metasta\w+) (\w+ ){0,4}(excluded|ruled out)'
      disease_present: [*malignant, '(residual|recurrent) disease']
      stable: ['(stable|unchanged) (\w+ ){0,3}(metasta\w+|disease|tumou?r)', '(metasta\w+|tumou?r) (\w+ ){0,4}(stable|unchanged)']
      treatment_response:
        - '(partial|treatment) response|respon\w+ to (treatment|therapy)'
        - '(decreas|improv|shr[iau]nk)\w* (\w+ ){0,7}(metasta\w+|tumou?r)|(metasta\w+|tumou?r) (\w+ ){0,4}(decreased|smaller|shrunk)'
      progression:
        - 'progression|progressive disease'
        - '(new|increas\w+|enlarging|worsening) (\w+ ){0,6}(metasta\w+|tumou?r)|(metasta\w+|tumou?r) (\w+ ){0,4}(increased|larger|grown)'
      mixed: ['mixed (\w+ )?response']
  cancer_adrenals:
    definition: Known cancer, or a finding consistent with malignancy, in the adrenal glands
    subject: cancer in the adrenal glands
    patterns: &adrenals ['adrenals?|suprarenal']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_adrenals:
    definition: A finding in the adrenal glands that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the adrenal glands
    patterns: *adrenals
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
  cancer_pancreas:
    definition: Known cancer, or a finding consistent with malignancy, in the pancreas
    subject: cancer in the pancreas
    patterns: &pancreas ['pancrea\w+|uncinate']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_pancreas:
    definition: A finding in the pancreas that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the pancreas
    patterns: *pancreas
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
  cancer_upper_gi:
    definition: Known cancer, or a finding consistent with malignancy, in the esophagus, stomach or duodenum
    subject: cancer in the esophagus, stomach or duodenum
    patterns: &upper_gi ['o?esophag\w+|stomach|gastric|gastroesophageal|duoden\w+']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_upper_gi:
    definition: A finding in the esophagus, stomach or duodenum that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the esophagus, stomach or duodenum
    patterns: *upper_gi
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
  cancer_lower_gi:
    definition: Known cancer, or a finding consistent with malignancy, in the bowel or rectum
    subject: cancer in the bowel or rectum
    patterns: &lower_gi ['colon\w*|colorectal|rect(um|al)|sigmoid|cec(um|al)|bowel|ile(um|al)|jejun\w+|appendi(x|ceal)|anal']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_lower_gi:
    definition: A finding in the bowel or rectum that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the bowel or rectum
    patterns: *lower_gi
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
  cancer_spleen:
    definition: Known cancer, or a finding consistent with malignancy, in the spleen
    subject: cancer in the spleen
    patterns: &spleen ['spleen|splenic(?! (flexure|vein|artery))']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_spleen:
    definition: A finding in the spleen that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the spleen
    patterns: *spleen
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
  cancer_lungs:
    definition: Known cancer, or a finding consistent with malignancy, in the lungs
    subject: cancer in the lungs
    patterns: &lungs ['lungs?|pulmonary|(upper|middle|lower) lobes?|lingula\w*|bronch\w+|(sub)?pleural?']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_lungs:
    definition: A finding in the lungs that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the lungs
    patterns: *lungs
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
  cancer_extraperitoneal_soft_tissue:
    definition: Known cancer, or a finding consistent with malignancy, in soft tissue outside the peritoneum
    subject: cancer in soft tissue outside the peritoneum
    patterns: &extraperitoneal_soft_tissue ['subcutaneous|(abdominal|chest) wall|intramuscular|psoas|extraperitoneal|retroperitoneal (soft tissue|mass)']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_extraperitoneal_soft_tissue:
    definition: A finding in soft tissue outside the peritoneum that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in soft tissue outside the peritoneum
    patterns: *extraperitoneal_soft_tissue
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
  cancer_gallbladder:
    definition: Known cancer, or a finding consistent with malignancy, in the gallbladder or bile ducts
    subject: cancer in the gallbladder or bile ducts
    patterns: &gallbladder ['gall ?bladder|bile ducts?|biliary|cholangiocarcinoma']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_gallbladder:
    definition: A finding in the gallbladder or bile ducts that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the gallbladder or bile ducts
    patterns: *gallbladder
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
  cancer_liver:
    definition: Known cancer, or a finding consistent with malignancy, in the liver
    subject: cancer in the liver
    patterns: &liver ['liver|(intra)?hepatic(?! (flexure|vein|artery))|hepatocellular']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_liver:
    definition: A finding in the liver that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the liver
    patterns: *liver
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
  cancer_mesentery:
    definition: Known cancer, or a finding consistent with malignancy, in the mesentery
    subject: cancer in the mesentery
    patterns: &mesentery ['mesenter(y|ic)(?! (vein|artery))']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_mesentery:
    definition: A finding in the mesentery that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the mesentery
    patterns: *mesentery
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
  cancer_kidney:
    definition: Known cancer, or a finding consistent with malignancy, in the kidneys
    subject: cancer in the kidneys
    patterns: &kidney ['kidneys?|renal(?! (vein|artery))']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_kidney:
    definition: A finding in the kidneys that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the kidneys
    patterns: *kidney
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
  cancer_peritoneum:
    definition: Known cancer, or a finding consistent with malignancy, in the peritoneum
    subject: cancer in the peritoneum
    patterns: &peritoneum ['periton(eum|eal)|oment(um|al)|carcinomatosis']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_peritoneum:
    definition: A finding in the peritoneum that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the peritoneum
    patterns: *peritoneum
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
  cancer_lymph_nodes:
    definition: Known cancer, or a finding consistent with malignancy, in the lymph nodes
    subject: cancer in the lymph nodes
    patterns: &lymph_nodes ['nodes?|nodal|(lymph)?adenopathy']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_lymph_nodes:
    definition: A finding in the lymph nodes that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the lymph nodes
    patterns: *lymph_nodes
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
  cancer_bones:
    definition: Known cancer, or a finding consistent with malignancy, in the bones
    subject: cancer in the bones
    patterns: &bones ['bones?|bony|osseous|skelet\w+|vertebra\w*|spine|ribs?|sacrum|ilium|femur|sternum|marrow|calvari\w+']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_bones:
    definition: A finding in the bones that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the bones
    patterns: *bones
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
  cancer_pelvis:
    definition: Known cancer, or a finding consistent with malignancy, in the pelvic organs
    subject: cancer in the pelvic organs
    patterns: &pelvis ['pelvic(?! (lymph|node|adenopathy))|(in|within) the pelvis|ovar\w+|adnexa\w*|uter(us|ine)|endometri\w+|cervix|prostat\w+|(?<!gall )bladder']
    needs_sign: true
    signs: {present: [*malignant]}
  indeterminate_pelvis:
    definition: A finding in the pelvic organs that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the pelvic organs
    patterns: *pelvis
    needs_sign: true
    signs: {present: [*indeterminate, *hedged, *doubtful]}
