import pytest

from chartsift.surveillance.drug_names import DrugNames
from chartsift.surveillance.vocabulary import read_vocabulary
from chartsift.tasks.markup import parse_markup

NAMES = read_vocabulary().drug_names


def ingredient(text):
    return NAMES.ingredient(text, 0, len(text))


@pytest.mark.parametrize(
    ("marked", "drug", "drug_class"),
    [
        ("[ATIVAN] 0.5mg", "lorazepam", "benzodiazepine"),
        ("[Tylenol] #3 tablet", "codeine", "opioid"),
        ("[tylenol] no. 3 x2", "codeine", "opioid"),
        ("[Tylenol] 3 q6h prn", "codeine", "opioid"),
        ("[TYLENOL]#4", "codeine", "opioid"),
        ("[Tylenol] 4:30 pm", "acetaminophen", None),
        ("[Tylenol] 4pm", "acetaminophen", None),
        ("[Tylenol] 3/14", "acetaminophen", None),
        ("[Tylenol] 3 times a day", "acetaminophen", None),
        ("[Tylenol] 4 hourly", "acetaminophen", None),
        ("[Tylenol] 3 g a day at most", "acetaminophen", None),
        ("[Tylenol] 325 mg", "acetaminophen", None),
        ("[Tylenol]. 3 staff helped", "acetaminophen", None),
        ("[Tylenol]\nPM shift aware", "acetaminophen", None),
        ("[Tylenol] PM", "diphenhydramine", "anticholinergic"),
        ("[Aleve] PM", "diphenhydramine", "anticholinergic"),
        ("[Aleve] 220 mg", "naproxen", None),
        ("[Roxicet] 5/325", "oxycodone", "opioid"),
        ("[Banophen] 25 mg", "diphenhydramine", "anticholinergic"),
        ("[primidone] 50 mg", "primidone", "sedative"),
        ("[rifampin] 600 mg", "rifampin", None),
        ("[acetaminophen/hydrocodone]", "hydrocodone", "opioid"),
        ("[hydrocodon-acetaminophen]", "hydrocodone", "opioid"),
        ("diphenoxylate-[atropine]", "diphenoxylate", None),
        ("[atropine] eye drops", "ophthalmic atropine", None),
        ("[Atropine] Sulfate Ophthalmic Solution 1 %", "ophthalmic atropine", None),
        ("[atropine] 1% 1 gtt to left eye", "ophthalmic atropine", None),
        ("[atropine] 1% eye drops, 2 drops under the tongue", "atropine", "anticholinergic"),
        ("[Benadryl] 2% cream", "topical diphenhydramine", None),
        ("[Benadryl] gel to the forearm", "topical diphenhydramine", None),
        ("[Benadryl] gel caps", "diphenhydramine", "anticholinergic"),
        ("[oxybutynin] topical gel", "oxybutynin", "anticholinergic"),
        ("[Ativan] cream to the wrist", "lorazepam", "benzodiazepine"),
        ("topical [doxepin] for the itch", "topical doxepin", None),
        ("[Benadryl] for itchy eyes", "diphenhydramine", "anticholinergic"),
        ("[Benadryl] and hydrocortisone cream", "diphenhydramine", "anticholinergic"),
        ("[Benadryl], cream to both arms", "diphenhydramine", "anticholinergic"),
        ("[Ativan] in ice cream", "lorazepam", "benzodiazepine"),
        ("[fentanyl] topical patch", "fentanyl", "opioid"),
    ],
)
def test_a_name_means_the_same_alone_or_with_the_words_after_it(marked, drug, drug_class):
    example = parse_markup(marked.replace("]", "](drug)"))
    [(start, end, _)] = example.spans
    assert NAMES.ingredient(example.text, start, end) == ingredient(example.text) == drug
    assert NAMES.classes.get(drug) == drug_class


@pytest.mark.parametrize(
    ("written", "drug"),
    [
        ("lorazapam", "lorazepam"),
        ("seraquel25", "quetiapine"),
        ("trazadone", "trazodone"),
        ("Haldal", "haloperidol"),
        ("ativen", "lorazepam"),
        ("oxycodnoe", "oxycodone"),
        ("fentinal", "fentanyl"),
        ("hydralazine", "hydralazine"),
        ("prednisoline", "prednisolone"),
        ("ambient", None),
        ("moderate", None),
        ("ability", None),
        ("Tylenol increase", "acetaminophen"),
        ("flunitrazepam", None),  # real drugs that the table lacks
        ("clotiazepam", None),
        ("Doxil", None),
    ],
)
def test_misspellings(written, drug):
    assert ingredient(written) == drug


def test_an_ingredient_that_the_table_lacks_is_not_taken_for_its_neighbour():
    vocabulary = read_vocabulary()
    drugs = {drug for drug in (*vocabulary.drugs, *vocabulary.other_drugs, *NAMES.classes) if drug.isalpha()}
    halves = sorted(drugs)[::2], sorted(drugs)[1::2]
    for known, unknown in (halves, reversed(halves)):
        names = DrugNames({}, known, {})
        assert [drug for drug in unknown if names.ingredient(drug, 0, len(drug))] == []


def test_high_risk_names_are_found_without_a_model():
    text = "Well versed in her meds: Advil PM, Advil, tylenol #3 and MS Contin. Ms Lee plays a sonata."
    assert [text[start:end] for start, end in NAMES.high_risk_names(text)] == ["Advil PM", "tylenol #3", "MS Contin"]
