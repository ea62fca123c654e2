kind: spans
labels:
  symptom: {definition: "A symptom, sign or abnormal finding"}
  medication: {definition: "A drug or other medicine"}
  dosage: {definition: "The dose or frequency of a drug"}
  body_site: {definition: "A part of the body"}
  severity: {definition: "A word for how severe something is"}
  duration: {definition: "A length of time"}
