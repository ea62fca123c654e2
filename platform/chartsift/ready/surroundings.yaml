# Words that training puts before or after a passage. They change nothing that it means.
before: ["{name} ", "{name}: ", "{name} - ", "Mrs. {name} - ", "Mr {name}: ", "Ms. {name}, rm {room}: ", "Rm {room} ",
  "Room {room}: ", "{room} ", "{name} {room} ", "{time} ", "{time}: ", "{time} - ", "@{time} ", "At {time} ", "FYI ",
  "Hi Dr. {name}, ", "Good morning. ", "Update on {name}: ", "- ", "* ", "Re {name} in {room}. ", "VSS. ",
  "Report from {name} RN at {time}. ", "BP 128/74, P 72, T 97.9. ", "Lungs clear. ", "No distress\n", "Ate 75% of lunch. "]
after: ["at {time}", "at {time}.", "at {time}.", "@ {time}", "around {time}.", "({time})", "{time}", "- {name} RN", ". {name}, LPN",
  ". Thanks", "in rm {room}.", "this shift.", "today.", "per {name}.", ". VSS.", ". Dr. {name} aware.", "!!", "...",
  ". Call light in reach.", ". Will continue to monitor."]
names: >-
  Abbott Abara Adeyemi Alvarez Amato Bauer Beaulieu Bianchi Brandt Brooks Castillo Chen Cohen Cruz Delgado Dietz
  Dubois Eklund Farrow Fischer Flores Fontaine Gallo Garcia Goldberg Greene Gupta Haas Hale Hansen Hernandez Hope
  Huang Ibarra Ito Jablonski Jensen Kaplan Kim Kowalski Lam Larsen Lindqvist Lopez Lund Marino McAllister Medina
  Moody Moreau Murphy Nakamura Nguyen Novak O'Brien Okafor Olsen Ortiz Park Patel Payne Petrov Quinn Ramirez Reyes Rizzo
  Rosen Russo Santos Schmidt Shah Silva Singh Stein Sullivan Tanaka Torres Tran Vance Vega Vogel Weeks Wong Young
  Zielinski Agnes Alma Arthur Bea Bernice Carl Clara Dot Earl Edna Elmer Ethel Frank Gladys Grace Hank Harold Ida Irene Joy
  June Leon Lois Mabel Marge Mildred Norma Opal Otis Pearl Ralph Rose Ruth Stan Thelma Vera Walt Wilma
syllables: ab al an bar berg bo by cher da den do el er ford gan har ka ko la ley ma man mo ner ni ov per ra ro sen ski son ta ton va wick wood za
