kind: checklist
description: The state of the cancer in a radiology report, and the organs with cancer or an indeterminate finding.
options: [absent, present]
ignore: [denied, resolved, hypothetical, family]  # a known cancer counts
search: {nearest: 0}  # every sentence about an organ is near in meaning, normal or not
sign_reach: sentence
continues:  # "There is a mass in the liver. This is most likely a hemangioma."
  - (this|these|it|they|which)(?! (exam\w*|study|report|patient|images?|results?))|(the )?(findings?|appearance|differential|primary consideration|considerations|possibilities|etiology)(?!:)|the (mass|lesions?|nodules?|largest)
  - while this|([\w/-]+ ){1,6}(is|are|would be) (recommended|suggested|advised|helpful)|(\w+ ){1,4}(cannot|can not) be (\w+ )?(excluded|ruled out)|recommend|suggest|consider|further|follow[- ]?up|correlation|biopsy|tissue sampling|(an? )?(underlying )?(malignancy|neoplasm|metastatic disease|metastas[ie]s) (is|cannot|can not|should|must)
unless:  # an organ that is only a landmark, or that has some other trouble
  - (adjacent to|near|abut\w+|displac\w+|compress\w+|effac\w+|separate from|(anterior|posterior|inferior|superior|medial|lateral|next) to|level of|mass effect (up)?on) (the )?(\w+ (aspect|lobe|pole|margin|surface|wall) of the )*((?!and |with |or )\w+ ){0,2}\w+
  - (\w+ ){1,2}(cancer|\w*carcinoma),? (status[- ]post|s/p|resected|in (19|20)\d\d)|percentage of cancers|lack of (\w+ )?evidence of malignancy
  - (pulmonary|hepatic|splenic|renal|mesenteric|gastric) (arter\w+|veins?|venous|vessels?|vascula\w+|embol\w+|edema|hypertension|steatosis|failure|calcul\w+|stones?)|pleural (effusions?|fluid)|(pelvic|peritoneal) (free )?fluid|fluid (\w+ ){0,3}pelvis
  - (biliary|bile duct|pancreatic duct|bowel|gastric outlet)(al)? (\w+ )?(obstruction|dilat\w+|stent)|(dilat\w+|obstruct\w+) (of )?(the )?(\w+ ){0,2}(ducts?|biliary tree|bowel)|(intra|extra)?hepatic (and \w+ )?(biliary|bile|duct\w*)|bone (scan|windows?)|bowel gas|lung windows?
  - (history of|h/o|hx of|status[- ]post|s/p|resect\w+ of|treated for|evaluat\w+ for|assess for|screening for) (?:(?! with | now | and new )[^.;,])*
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
      - &malignant 'metasta\w+|mets|\w*carcinoma\w*|malignan\w+|neoplas\w+|cancer\w*|tumou?rs?|lymphoma\w*|\w*sarcomas?|melanoma|myeloma\w*|mesothelioma|hepatoma|hcc|rcc|n?sclc|hypermetabolic|fdg[- ]avid|abnormal fdg \w+|thymoma|nodal disease|omental cak\w+|recurren(ce|t disease)'
      - &lesion 'mass(es)?(?! effect|-like)|nodules?|nodularity|(nodular|spiculated|mass-?like) (densit|opacit|thickening)\w*|(?<!bankart )(?<!sachs )(?<!slap )(?<!chondral )lesions?|hypodensit\w+|(hypodense|hypoattenuating|hypoechoic|low[- ](density|attenuation)|sclerotic|lytic|lucent|enhancing|soft[- ]tissue(?! structures)) (foc(us|i)|areas?|densit\w+|structures?)|(complex|complicated|septated) (\w+ ){0,2}cysts?|foc(us|i) of (\w+ ){0,3}(uptake|activity)|(areas?|foc(us|i)) of (low |decreased |hypo)(attenuation|density|enhancement)|(thickening|irregularity)(?=.*\b(\w+oscopy|direct visualization|biopsy))|(cysts?|cystic \w+|opacit\w+|densit\w+|fullness)(?=.*\b(further (evaluat|characteri|assess)\w+|biopsy|confirm stability|(follow[- ]?up|mri|pet|ultrasound|sonography) (\w+ ){0,6}(recommended|advised|suggested)))'
      - &adenopathy '(lymph)?adenopathy'
      - '(stable|progressive|progression of|residual|recurrent) disease|disease progression|(partial|mixed|treatment) response'
    needs_sign: true
    signs:
      no_evidence_of_disease:
        - &benign '(benign|simple|cysts?|ha?emangiomas?|adenomas?|granulom\w+|(?<!non-)calcified|fibroids?|leiomyom\w+|\w*lipomas?|hamartomas?|bone islands?|splenules?|dermoid|follic\w+|physiologic\w*|reactive|inflammatory|abscess\w*|hematomas?|infarct\w*|ischemic|lacerations?|contusions?|(likely|probabl[ey]|represents?|represent\w+|reflect\w*|favor\w*|due to|(consistent|compatible) with) (\w+ ){0,2}(infect\w+|pneumonia|infiltrates?|scar\w*|atelectasis|hyperplasia|artifact\w*)|focal fat\w*|degenerative|post-?(surgical|operative)|shotty|not (\w+ )?(enlarged|significant)|of no (clinical )?(significance|concern))(?!.*\b(?<!no )(further|follow[- ]?up|biopsy|recommended|advised|exclude\w*)\b)'
      unclear:
        - &indeterminate 'indeterminate|equivocal|too small to (\w+ )?characteri[sz]e|(uncertain|unclear|unknown|undetermined) (etiology|significance|nature)|(incompletely|not (fully|well)) characteri[sz]ed'
        - &hedged '(possibl[ey]|possibility of|question(able| of)?|(may|might|could) (\w+ )?(represent|reflect|relate|indicate|be)|exclude|rule out|versus|vs\.?|differential|less likely) (?:[\w/-]+,? ){0,8}?(metasta|\w*carcinoma|malignan|neoplas|cancer|tumou?r|lymphoma|recurren)\w*( disease)?|(may|might|could) (\w+ )?(represent|reflect|be) (\w+ ){0,3}(lesion|mass|nodule)|(mass|lesion) (cannot|can not|is not) (\w+ ){0,2}(excluded|ruled out)|exclude (\w+ ){0,3}mass|(metasta|\w*carcinoma|malignan|neoplas|cancer|tumou?r|lymphoma|recurren)\w* (?:[\w/-]+,? ){0,5}?((cannot|can not|not) (\w+ ){0,2}(excluded|ruled out)|versus|vs|(is|are|remains) (also )?(a )?(possib\w+|consideration)|be (considered|excluded)|less likely)'
      disease_present: [*malignant, '(residual|recurrent) disease']
      stable: ['(stable|unchanged) (\w+ ){0,4}(metasta\w+|disease|tumou?r|\w*carcinoma\w*)', '(metasta\w+|tumou?r) (\w+ ){0,6}(stable|unchanged)', 'no (significant |interval )*change in (\w+ ){0,5}(metasta\w+|tumou?r)']
      treatment_response:
        - '(partial|treatment|favorable|good) response|respon\w+ to (treatment|\w*therapy)'
        - '(decreas|improv|shr[iau]nk|regress)\w* (\w+ ){0,7}(metasta\w+|tumou?r|\w*carcinoma\w*|lymphoma)|(metasta\w+|tumou?r) (\w+ ){0,5}(decreased|smaller|shrunk|improved)'
      progression:
        - '(disease|tumou?r) progression|progression of (\w+ ){0,3}(disease|metasta\w+|tumou?r|\w*carcinoma\w*|lymphoma)|progressive (\w+ )?disease'
        - '(new|increas\w+|enlarging|worsening) (\w+ ){0,6}(metasta\w+|tumou?r|carcinomatosis)|(metasta\w+|tumou?r) (\w+ ){0,5}(increased|larger|grown|progressed)'
      mixed: ['mixed (\w+ )?response']
    false_signs:
      disease_present: &not_cancer [*hedged, '(hypermetabolic|fdg[- ]avid|abnormal fdg)(?=.*\b((may|might|could) (\w+ )?(represent|reflect|be)|inflamm|infect|physiologic|reactive|nonspecific))', 'benign (\w+ ){0,2}(tumou?r|neoplasm)s?', '(history of|h/o|status[- ]post|s/p|evaluat\w+ for) (\w+ ){0,5}?(metasta|\w*carcinoma|malignan|neoplas|cancer|tumou?r|lymphoma|recurren)\w*']
      no_evidence_of_disease: &not_benign ['(complex|complicated|septated) (\w+ ){0,2}cysts?']
    weak_signs: {unclear: [*lesion, *adenopathy]}
  cancer_adrenals:
    definition: Known cancer, or a finding consistent with malignancy, in the adrenal glands
    subject: cancer in the adrenal glands
    patterns: &adrenals ['adrenals?|suprarenal|adrenocortical']
    needs_sign: true
    signs: &cancer {present: [*malignant], absent: [*benign, *indeterminate, *hedged]}
    false_signs: &false_cancer {present: *not_cancer}
    weak_signs: &spread {present: ['(innumerable|numerous|multiple|new|enlarging|lytic|destructive) ([\w-]+,? ){0,3}(lesions|masses|nodules)|implants|(spiculated|necrotic|invasive|infiltrati\w+|destructive|obstructing) ([\w-]+,? ){0,4}(mass|lesion)']}
    weak_signs_need: &any_cancer ["cancer_*"]
  indeterminate_adrenals:
    definition: A finding in the adrenal glands that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the adrenal glands
    patterns: *adrenals
    needs_sign: true
    signs: &doubt {present: [*indeterminate, *hedged], absent: [*benign]}
    false_signs: &false_doubt {absent: *not_benign}
    weak_signs: &lesions {present: [*lesion]}
    weak_signs_unless: [cancer_adrenals]
  cancer_pancreas:
    definition: Known cancer, or a finding consistent with malignancy, in the pancreas
    subject: cancer in the pancreas
    patterns: &pancreas ['pancrea(s|tic)|uncinate|ampulla\w*']
    needs_sign: true
    signs: *cancer
    false_signs: *false_cancer
    weak_signs: *spread
    weak_signs_need: *any_cancer
  indeterminate_pancreas:
    definition: A finding in the pancreas that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the pancreas
    patterns: *pancreas
    needs_sign: true
    signs: *doubt
    false_signs: *false_doubt
    weak_signs: *lesions
    weak_signs_unless: [cancer_pancreas]
  cancer_upper_gi:
    definition: Known cancer, or a finding consistent with malignancy, in the esophagus, stomach or duodenum
    subject: cancer in the esophagus, stomach or duodenum
    patterns: &upper_gi ['o?esophag(us|eal)|stomach|gastric|(gastroesophageal|ge) junction|duoden(um|al)']
    needs_sign: true
    signs: *cancer
    false_signs: *false_cancer
    weak_signs: *spread
    weak_signs_need: *any_cancer
  indeterminate_upper_gi:
    definition: A finding in the esophagus, stomach or duodenum that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the esophagus, stomach or duodenum
    patterns: *upper_gi
    needs_sign: true
    signs: *doubt
    false_signs: *false_doubt
    weak_signs: *lesions
    weak_signs_unless: [cancer_upper_gi]
  cancer_lower_gi:
    definition: Known cancer, or a finding consistent with malignancy, in the bowel or rectum
    subject: cancer in the bowel or rectum
    patterns: &lower_gi ['colon|colonic|colorectal|rect(um|al)|(recto)?sigmoid|cec(um|al)|bowel|ile(um|al|ocecal)|jejun\w+|appendi(x|ceal)|anal|anus|(hepatic|splenic) flexure']
    needs_sign: true
    signs: *cancer
    false_signs: *false_cancer
    weak_signs: *spread
    weak_signs_need: *any_cancer
  indeterminate_lower_gi:
    definition: A finding in the bowel or rectum that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the bowel or rectum
    patterns: *lower_gi
    needs_sign: true
    signs: *doubt
    false_signs: *false_doubt
    weak_signs: *lesions
    weak_signs_unless: [cancer_lower_gi]
  cancer_spleen:
    definition: Known cancer, or a finding consistent with malignancy, in the spleen
    subject: cancer in the spleen
    patterns: &spleen ['spleen|splenic(?! flexure)']
    needs_sign: true
    signs: *cancer
    false_signs: *false_cancer
    weak_signs: *spread
    weak_signs_need: *any_cancer
  indeterminate_spleen:
    definition: A finding in the spleen that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the spleen
    patterns: *spleen
    needs_sign: true
    signs: *doubt
    false_signs: *false_doubt
    weak_signs: *lesions
    weak_signs_unless: [cancer_spleen]
  cancer_lungs:
    definition: Known cancer, or a finding consistent with malignancy, in the lungs
    subject: cancer in the lungs
    patterns: &lungs ['lungs?|pulmonary|(upper|middle|lower) lobes?|[rl][uml]l|lingula\w*|(endo)?bronch(us|i|ial|ogenic)|(sub)?pleural?|(peri|supra|infra)?hilar (soft tissue )?mass|mesothelioma|n?sclc']
    needs_sign: true
    signs: *cancer
    false_signs: *false_cancer
    weak_signs: *spread
    weak_signs_need: *any_cancer
  indeterminate_lungs:
    definition: A finding in the lungs that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the lungs
    patterns: *lungs
    needs_sign: true
    signs: *doubt
    false_signs: *false_doubt
    weak_signs: *lesions
    weak_signs_unless: [cancer_lungs]
  cancer_extraperitoneal_soft_tissue:
    definition: Known cancer, or a finding consistent with malignancy, in soft tissue outside the peritoneum
    subject: cancer in soft tissue outside the peritoneum
    patterns: &extraperitoneal_soft_tissue ['subcutaneous|(abdominal|chest|body) wall|intramuscular|musculature|(ilio)?psoas|gluteal|extraperitoneal|(retroperitoneal|paraspinal|presacral) (soft tissues?|mass)']
    needs_sign: true
    signs: *cancer
    false_signs: *false_cancer
    weak_signs: *spread
    weak_signs_need: *any_cancer
  indeterminate_extraperitoneal_soft_tissue:
    definition: A finding in soft tissue outside the peritoneum that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in soft tissue outside the peritoneum
    patterns: *extraperitoneal_soft_tissue
    needs_sign: true
    signs: *doubt
    false_signs: *false_doubt
    weak_signs: *lesions
    weak_signs_unless: [cancer_extraperitoneal_soft_tissue]
  cancer_gallbladder:
    definition: Known cancer, or a finding consistent with malignancy, in the gallbladder or bile ducts
    subject: cancer in the gallbladder or bile ducts
    patterns: &gallbladder ['gall ?bladder|bile ducts?|common duct|biliary|cholangiocarcinoma']
    needs_sign: true
    signs: *cancer
    false_signs: *false_cancer
    weak_signs: *spread
    weak_signs_need: *any_cancer
  indeterminate_gallbladder:
    definition: A finding in the gallbladder or bile ducts that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the gallbladder or bile ducts
    patterns: *gallbladder
    needs_sign: true
    signs: *doubt
    false_signs: *false_doubt
    weak_signs: *lesions
    weak_signs_unless: [cancer_gallbladder]
  cancer_liver:
    definition: Known cancer, or a finding consistent with malignancy, in the liver
    subject: cancer in the liver
    patterns: &liver ['liver|(intra)?hepatic(?! flexure)|hepatocellular|hcc|hepatoma|caudate lobe']
    needs_sign: true
    signs: *cancer
    false_signs: *false_cancer
    weak_signs: *spread
    weak_signs_need: *any_cancer
  indeterminate_liver:
    definition: A finding in the liver that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the liver
    patterns: *liver
    needs_sign: true
    signs: *doubt
    false_signs: *false_doubt
    weak_signs: *lesions
    weak_signs_unless: [cancer_liver]
  cancer_mesentery:
    definition: Known cancer, or a finding consistent with malignancy, in the mesentery
    subject: cancer in the mesentery
    patterns: &mesentery ['mesenter(y|ic)']
    needs_sign: true
    signs: *cancer
    false_signs: *false_cancer
    weak_signs: *spread
    weak_signs_need: *any_cancer
  indeterminate_mesentery:
    definition: A finding in the mesentery that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the mesentery
    patterns: *mesentery
    needs_sign: true
    signs: *doubt
    false_signs: *false_doubt
    weak_signs: *lesions
    weak_signs_unless: [cancer_mesentery]
  cancer_kidney:
    definition: Known cancer, or a finding consistent with malignancy, in the kidneys
    subject: cancer in the kidneys
    patterns: &kidney ['kidneys?|renal|hypernephroma|rcc']
    needs_sign: true
    signs: *cancer
    false_signs: *false_cancer
    weak_signs: *spread
    weak_signs_need: *any_cancer
  indeterminate_kidney:
    definition: A finding in the kidneys that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the kidneys
    patterns: *kidney
    needs_sign: true
    signs: *doubt
    false_signs: *false_doubt
    weak_signs: *lesions
    weak_signs_unless: [cancer_kidney]
  cancer_peritoneum:
    definition: Known cancer, or a finding consistent with malignancy, in the peritoneum
    subject: cancer in the peritoneum
    patterns: &peritoneum ['periton(eum|eal)|oment(um|al)|(?<!lymphangitic )(?<!leptomeningeal )carcinomatosis|serosal']
    needs_sign: true
    signs: *cancer
    false_signs: *false_cancer
    weak_signs: *spread
    weak_signs_need: *any_cancer
  indeterminate_peritoneum:
    definition: A finding in the peritoneum that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the peritoneum
    patterns: *peritoneum
    needs_sign: true
    signs: *doubt
    false_signs: *false_doubt
    weak_signs: *lesions
    weak_signs_unless: [cancer_peritoneum]
  cancer_lymph_nodes:
    definition: Known cancer, or a finding consistent with malignancy, in the lymph nodes
    subject: cancer in the lymph nodes
    patterns: &lymph_nodes ['nodes?|nodal|(lymph)?adenopathy']
    needs_sign: true
    signs: *cancer
    false_signs: *false_cancer
    weak_signs: &enlarged_nodes {present: ['(lymph)?adenopathy|enlarg\w+|large|bulky|necrotic|matted|conglomerate|pathologic\w*|mass(es)?']}
    weak_signs_need: *any_cancer
  indeterminate_lymph_nodes:
    definition: A finding in the lymph nodes that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the lymph nodes
    patterns: *lymph_nodes
    needs_sign: true
    signs: *doubt
    false_signs: *false_doubt
    weak_signs: *enlarged_nodes
    weak_signs_unless: [cancer_lymph_nodes]
  cancer_bones:
    definition: Known cancer, or a finding consistent with malignancy, in the bones
    subject: cancer in the bones
    patterns: &bones ['bones?|bony|osseous|skelet\w+|vertebra\w*|spine|ribs?|sacrum|sacral|ilium|iliac (wing|crest)|ischium|acetabul\w+|pubic ram\w+|femur|femoral (head|neck|shaft)|humerus|humeral|scapula|clavicle|sternum|marrow|calvari\w+|skull|pedicles?|(osteo)?(lytic|blastic)|sclerotic']
    needs_sign: true
    signs: *cancer
    false_signs: *false_cancer
    weak_signs: *spread
    weak_signs_need: *any_cancer
  indeterminate_bones:
    definition: A finding in the bones that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the bones
    patterns: *bones
    needs_sign: true
    signs: *doubt
    false_signs: *false_doubt
    weak_signs: *lesions
    weak_signs_unless: [cancer_bones]
  cancer_pelvis:
    definition: Known cancer, or a finding consistent with malignancy, in the pelvic organs
    subject: cancer in the pelvic organs
    patterns: &pelvis ['pelvic(?! (lymph|nod|adenopathy|bon|side ?wall))|(in|within) the pelvis|ovar(y|ies|ian)|adnexa\w*|uter(us|ine)|endometri(um|al)|cervix|vagina\w*|prostat(e|ic)|seminal vesicles?|(?<!gall )bladder']
    needs_sign: true
    signs: *cancer
    false_signs: *false_cancer
    weak_signs: *spread
    weak_signs_need: *any_cancer
  indeterminate_pelvis:
    definition: A finding in the pelvic organs that needs work-up, neither plainly benign nor plainly cancer
    subject: a possible lesion in the pelvic organs
    patterns: *pelvis
    needs_sign: true
    signs: *doubt
    false_signs: *false_doubt
    weak_signs: *lesions
    weak_signs_unless: [cancer_pelvis]
