import pytest

from chartsift.tasks.markup import parse_markup
from chartsift.text.negation import contexts


@pytest.mark.parametrize(
    ("marked", "triggers"),
    [
        ("Denies fever, chills or [cough](x)", {"denied"}),
        ("No fever but has a [cough](x)", set()),
        ("No change in her [cough](x)", set()),
        ("[No appetite](x) today", set()),
        ("She does not recall the [fall](x)", set()),
        ("He did not hit his head when he [fell](x)", set()),
        ("Walks without help, and often [falls](x)", set()),
        ("He must not [drive](x)", {"denied", "advice"}),
        ("No fever. The [cough](x) is worse", set()),
        ("No [cough](x) per Dr. Lee", {"denied"}),
        ("Her sister has [asthma](x)", {"family"}),
        ("Had [pneumonia](x) in 2019", {"past"}),
        ("The [rash](x) has resolved", {"resolved"}),
        ("Call if she has a [fever](x)", {"hypothetical"}),
        # A trigger reaches over its clause.
        ("No fever, [fell](x) at noon", {"denied"}),
    ],
)
def test_the_triggers_of_a_mention(marked, triggers):
    example = parse_markup(marked)
    start, end, _ = example.spans[0]
    assert contexts(example.text, start, end) == triggers
