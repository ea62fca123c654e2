kind: spans
description: "The Age-Friendly 4Ms: What Matters, Medication, Mentation and Mobility."
training:
  first: {rate: 3e-4, epochs: 4, word_dropout: 0.08, dropout: 0}
  silver: {rate: 1e-4}
silver:
  minority: [medication]
labels:
  what_matters:
    definition: "A wish, refusal, goal or family involvement in care, a code status, or pain"
    cues: [advance directive, aching, backache, care conference, code status, comfort care, comfort measures, declined,
      declines, discomfort, DNH, DNI, DNR, do not hospitalize, do not resuscitate, family aware, family meeting,
      family notified, full code, goals of care, guardian, headache, health care proxy, hospice, hurting, hurts,
      living will, migraine, MOLST, pain, painful, palliative care, POA, POLST, power of attorney, quality of life,
      refusal, refused, refuses, refusing, soreness]
    patterns:
      # A relative near talk of wishes or disposition.
      - '\b(?:daughter|dtr|son|wife|husband|spouse|family|niece|nephew|sister|brother)\b(?: \w+){0,2} (?:wants?|wishes|prefers?|request(?:s|ed|ing)|agree[sd]|notified|aware|updated|decided)\b(?: (?:\w+ ){0,3}(?:home|hospital|ER|sent out|discharged?|transferred))?'
  medication:
    definition: "The name of a specific drug, with its dose"
    patterns:
      # A word before a dose, and a drug-like word after start, stop or hold.
      - '\b[a-z]{5,} \d+(?:\.\d+)? ?(?:mg|mcg|meq|units?)\b(?!/d?l)(?: (?:po|im|iv|sq|sl|daily|bid|tid|qid|qhs|prn|q\d+h))*'
      - '(?:(?<=\bstart )|(?<=\bstarted )|(?<=\bstop )|(?<=\bhold ))[a-z]{3,}(?:pam|lam|olol|pril|sartan|statin|mycin|cillin|oxacin|azole|pine|done|mide|xaban)\b'
    cues: [Abilify, acetaminophen, acyclovir, Adderall, Advair, Advil, albuterol, Aldactone, alendronate, Aleve, Allegra,
      allopurinol, alprazolam, amantadine, Amaryl, Ambien, amiodarone, amitriptyline, amlodipine, amoxicillin,
      ampicillin, anastrozole, Antivert, APAP, apixaban, Aricept, aripiprazole, aspirin, Atarax, atenolol, Ativan,
      atorvastatin, atropine, Atrovent, Augmentin, Avapro, azithromycin, baclofen, Bactrim, Bactroban, Belsomra,
      Benadryl, benazepril, Benicar, Bentyl, benzonatate, benztropine, bisacodyl, bisoprolol, brimonidine, budesonide,
      bumetanide, Bumex, bupivacaine, buprenorphine, bupropion, Buspar, buspirone, Bystolic, calcitriol, captopril,
      Carafate, carbamazepine, carbidopa-levodopa, carboplatin, Cardizem, Cardura, carisoprodol, carvedilol, cefazolin,
      cefdinir, cefepime, cefpodoxime, Ceftin, ceftriaxone, cefuroxime, Celebrex, celecoxib, Celexa, cephalexin,
      cetirizine, chlorpromazine, chlorthalidone, cholestyramine, Cipro, ciprofloxacin, cisplatin, citalopram,
      clarithromycin, Claritin, clindamycin, clonazepam, clonidine, clopidogrel, clotrimazole, clozapine, codeine,
      Cogentin, Colace, colchicine, Combivent, Compazine, Coreg, Coumadin, Cozaar, Crestor, cyclobenzaprine, Cymbalta,
      dabigatran, daptomycin, Decadron, Demerol, Depakote, Detrol, dexamethasone, diazepam, diclofenac, dicyclomine,
      Diflucan, digoxin, Dilantin, Dilaudid, diltiazem, Diovan, diphenhydramine, Ditropan, divalproex, docusate,
      donepezil, doxazosin, doxepin, doxycycline, Dulcolax, duloxetine, DuoNeb, Duragesic, Effexor, Elavil, Eliquis,
      empagliflozin, enalapril, enoxaparin, Entresto, epinephrine, ertapenem, erythromycin, escitalopram, esomeprazole,
      eszopiclone, Exelon, ezetimibe, famotidine, Farxiga, fenofibrate, fentanyl, ferrous sulfate, finasteride, Flagyl,
      Flexeril, Flomax, Flonase, fluconazole, fludrocortisone, fluoxetine, fluticasone, folic acid, Fosamax, fosfomycin,
      furosemide, gabapentin, galantamine, gentamicin, Geodon, glargine, glimepiride, glipizide, glucagon, Glucophage,
      glyburide, glycopyrrolate, guaifenesin, Haldol, haloperidol, HCTZ, heparin, Humalog, hydralazine,
      hydrochlorothiazide, hydrocodone, hydrocortisone, hydromorphone, hydroxychloroquine, hydroxyzine, hyoscyamine,
      ibuprofen, Imdur, imipramine, Imitrex, Imodium, indomethacin, insulin, ipratropium, irbesartan, isosorbide,
      Januvia, Jardiance, Kayexalate, Keflex, Keppra, ketorolac, Klonopin, labetalol, lactulose, Lamictal, lamotrigine,
      Lantus, Lasix, latanoprost, Levaquin, Levemir, levetiracetam, levofloxacin, levothyroxine, Levsin, Lexapro,
      lidocaine, Lidoderm, linezolid, Linzess, Lipitor, lisinopril, lispro, lithium, Lomotil, loperamide, Lopressor,
      loratadine, lorazepam, Lortab, losartan, lovastatin, Lovenox, Lunesta, Lyrica, Maalox, Macrobid, meclizine, Medrol,
      Megace, melatonin, meloxicam, memantine, meperidine, meropenem, Metamucil, metformin, methadone, methocarbamol,
      methotrexate, methylphenidate, methylprednisolone, metoclopramide, metolazone, metoprolol, metronidazole,
      midazolam, midodrine, mirabegron, Miralax, Mirapex, mirtazapine, montelukast, morphine, Motrin, MS Contin,
      Mucinex, mupirocin, Myrbetriq, naloxone, Namenda, Naprosyn, naproxen, Narcan, Neurontin, Nexium, nifedipine,
      nitrofurantoin, nitroglycerin, Norco, nortriptyline, Norvasc, Novolog, Nuedexta, nystatin, olanzapine, omeprazole,
      ondansetron, oseltamivir, oxcarbazepine, oxybutynin, oxycodone, OxyContin, Ozempic, pantoprazole, paracetamol,
      paroxetine, Paxil, Paxlovid, penicillin, Pepcid, Percocet, Phenergan, phenobarbital, phenytoin, pioglitazone,
      Plaquenil, Plavix, Pradaxa, pramipexole, pravastatin, prazosin, prednisolone, prednisone, pregabalin, Premarin,
      Prevacid, Prilosec, primidone, prochlorperazine, promethazine, propofol, propranolol, Proscar, Protonix, Prozac,
      Pyridium, quetiapine, ramelteon, ramipril, ranitidine, Reglan, Remeron, Requip, Restoril, Rexulti, rifaximin,
      Risperdal, risperidone, Ritalin, rivaroxaban, rivastigmine, Robaxin, Robitussin, Rocephin, ropinirole,
      rosuvastatin, Roxanol, scopolamine, senna, Senokot, Seroquel, sertraline, sevelamer, simethicone, simvastatin,
      Sinemet, Singulair, sitagliptin, solifenacin, Solu-Medrol, sotalol, Spiriva, spironolactone, sucralfate,
      sumatriptan, Symbicort, Synthroid, Tamiflu, tamoxifen, tamsulosin, Tegretol, temazepam, terazosin, Tessalon,
      thiamine, timolol, tiotropium, tizanidine, tolterodine, Topamax, topiramate, Toprol, Toradol, torsemide, tramadol,
      trazodone, triamcinolone, Trulicity, Tums, Tylenol, Ultram, valacyclovir, Valium, valproic acid, valsartan,
      Valtrex, vancomycin, Vasotec, venlafaxine, verapamil, Vesicare, Vicodin, Vistaril, vitamin B12, vitamin D,
      Voltaren, warfarin, Wellbutrin, Xanax, Xarelto, Zanaflex, Zantac, Zestril, Zetia, ziprasidone, Zithromax, Zocor,
      Zofran, Zoloft, zolpidem, Zosyn, Zyprexa, Zyrtec, Zyvox]
  mentation:
    definition: "A mental state: mood, memory, confusion, behaviour, alertness or speech"
    cues: [aggressive, agitated, agitation, alert and oriented, altered mental status, Alzheimer's, AMS, anxiety, anxious,
      apathetic, aphasia, cognitive impairment, combative, confused, confusion, crying, delirious, delirium, delusions,
      dementia, depressed, depression, disoriented, drowsy, exit seeking, fatigue, flat affect, forgetful, groggy,
      hallucinating, hallucinations, insomnia, irritable, lethargic, lethargy, memory loss, obtunded, panic, paranoid,
      psychosis, restless, sedated, sleepy, slurred speech, somnolent, suicidal ideation, sundowning, tearful,
      unresponsive, wandering, withdrawn, yelling]
  mobility:
    definition: "Moving about: walking, transfers, falls, weakness or a mobility aid"
    cues: [ambulate, ambulated, ambulating, ambulation, ambulatory, ataxia, bed mobility, bedbound, bedridden, cane,
      crutches, fall, fallen, falls, fell, found on floor, FWW, gait, gait belt, hemiparesis, hoyer, limping,
      lost balance, max assist, mechanical lift, non-weight-bearing, NWB, rollator, rolling walker, shuffling,
      sit to stand, slide board, slipped, stumbled, tripped, unsteady, walker, walking, WBAT, weakness, wheelchair, wobbly]
