from ...auditing.keep import SHARE_OF_LEAD
from ..marking import Exercise


def allowance() -> Exercise:
    return Exercise(
        answer=SHARE_OF_LEAD * (100 - 40) / 40 * 100,
        by_hand=7.5,
        decimals=1,
        hint="Find the lead, take 5% of it, and compare that with the model's own error.",
        mistakes={
            5: "The 5% is a share of the lead over the constant guess, not of the model's error.",
            3: "That is the allowance itself. What percentage of the model's error is it?",
            12.5: "The lead is the constant guess's error minus the model's.",
            25: "That is the cap, which only a much more accurate model reaches.",
            0.075: "That is the right share. Give it as a percentage.",
        },
        working="The lead is 100 − 40 = 60, and 5% of that is 3. An error of 43 is 7.5% more than "
        "40, which is well under the cap of 25%.",
    )


def two_heights() -> Exercise:
    return Exercise(
        answer="b",
        hint='Answer "a", "b" or "c".',
        mistakes={
            "a": "Each verdict assumes that the stand-in stays.",
            "c": "Relying is not needing. A model that is trained anew can use the other column.",
        },
        working="Each is cheap to drop only because the other is there. Once one has gone, the "
        "other is needed. `keep` allows for that, since it retrains without the whole set.",
    )


def phone_number() -> Exercise:
    return Exercise(
        answer="groups",
        hint="It is in the lesson's table of options. How could those digits help a model?",
        mistakes={
            "segments": "Segments are scored apart, but their rows are still split between folds.",
            "feature_groups": "That bundles columns. Here it is rows that belong together.",
            "cv": "A splitter would also need to be told whose visit each row is.",
        },
        working="With shuffled folds, each patient is in both the training and the test rows, and "
        "the digits help the model to recognise them. That is no use for a new patient. With "
        "`groups`, all of a patient's visits stay in one fold.",
    )
