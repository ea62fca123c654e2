"""Two small homes in plain words, for the real reader. Each of Elm's residents has one thing to correct."""

import csv

from sites import Site

CONFIG = 'tasks = ["four_ms"]\n[notes]\ntime_zone = "America/Chicago"\n[automation]\nsettle_seconds = 1\n'
ELM = {
    "E1": "Ada Quill",
    "E2": "Bert Noakes",
    "E3": "Cora Venn",  # held out for testing, by her hash
    "E4": "Dov Pike",
    "E5": "Edna Marsh",
    "E7": "Flo Tarrant",
    "E8": "Gus Abbot",
    "E9": "Hal Brandt",
    "E10": "Ines Corr",
    "E11": "Joy Dunne",
    "E12": "Kit Ember",
    "E13": "Len Foy",
}
ELM_NOTES = [
    ("drill", "E1", "03-16 09:00", "She fell during the staff drill."),
    ("drill-2", "E2", "03-16 10:00", "He fell during the staff drill today."),
    ("code", "E4", "03-17 09:00", "Code maple was called for him in the dining room."),
    ("code-2", "E5", "03-17 11:00", "Code maple was called for her in the hall."),
    ("held", "E3", "03-17 12:00", "She did a timber in the lounge."),
    ("first", "E7", "03-15 08:00", "Found on the floor by her bed."),
    ("second", "E7", "03-19 08:00", "She fell in the bathroom this morning."),
    ("late", "E8", "03-19 10:00", "He fell in the garden."),
    ("wrong", "E9", "03-18 10:00", "Slid out of the wheelchair to the floor."),
    ("drug", "E10", "03-18 11:00", "Started lorazepam 0.5 mg at bedtime."),
    ("full", "E11", "02-12 12:00", "Resident is full code."),
    ("status", "E11", "03-18 12:00", "Code status changed to DNR."),
    ("sent", "E12", "03-19 12:00", "Sent to the ER by ambulance."),
    ("worse", "E13", "03-18 13:00", "He is much more confused today and very unsteady on his feet."),
    ("menu", "E11", "03-19 13:00", "Ate well. She fell for the new menu."),
    ("last", "E1", "03-20 09:00", "Enjoyed the music hour."),
]
# Each name, id, room and word that only Zelkova has holds one of these.
ZELKOVA_WORDS = ("zelkova", "zq", "zolpidem")
ZELKOVA = {"ZQ1": "Zqara Zqill", "ZQ2": "Zqed Zqorn"}
ZELKOVA_NOTES = [
    ("zq-fall", "ZQ1", "03-20 07:00", "Zqara fell by the zqove and hit her head. Much more confused."),
    ("zq-drug", "ZQ2", "03-19 09:00", "Started zolpidem 5 mg PRN. Zqed is DNR."),
    ("zq-nobody", "", "03-19 10:00", "Somebody fell in the zqitchen."),
    ("zq-empty", "ZQ2", "03-19 11:00", ""),
]


def write_home(site, facility, people, notes):
    quiet = [
        (f"{person}-{day}", person, f"{day} 08:00", f"{name} ate well and slept through, {day}.")
        for person, name in people.items()
        for day in ("02-10", "02-20", "02-27", "03-05")
    ]
    (site.root / "notes").mkdir(exist_ok=True)
    with (site.root / "notes" / f"{facility.lower()}.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [
            (key, who, f"2026-{when}", text, facility, f"{facility} nurse") for key, who, when, text in quiet + notes
        ]
        csv.writer(file).writerows([("id", "resident_id", "sent_at", "message", "facility", "author"), *rows])
    return "".join(f"{key},{name},{key}a,{facility} West,{facility},2026-01-01\n" for key, name in people.items())


def make_homes(root, with_zelkova=True):
    site = Site(root)
    site.write("chartsift.toml", CONFIG)
    roster = "resident_id,name,room,unit,facility,admitted\n" + write_home(site, "Elm", ELM, ELM_NOTES)
    if with_zelkova:
        roster += write_home(site, "Zelkova", ZELKOVA, ZELKOVA_NOTES)
        site.write("known_events.csv", "resident,event,date\nZQ1,fall,2026-03-20\nZQ2,fall,2026-03-02\n")
    site.write("roster.csv", roster)
    site.run()
    return site
