from ..marking import Exercise


def hospital() -> Exercise:
    return Exercise(
        answer="c",
        hint='Answer "a", "b" or "c".',
        mistakes={
            "a": "It may well predict a long stay, but it is known on the day of admission.",
            "b": "It is measured on arrival, so it is there when the prediction is made.",
        },
        working="The count of meals grows during the stay, and in an export it all but gives the "
        "length of the stay. On the day of admission it is 0 for everyone, as the survey was.",
    )


def like_with_like() -> Exercise:
    light, heavy = 12 / 20 - 40 / 80, 16 / 80 - 2 / 20
    pooled = (12 + 16) / 100 - (40 + 2) / 100
    return Exercise(
        answer=100 * (light + heavy) / 2,
        decimals=0,
        hint="Work out the share who left with and without a bug, within each kind of user.",
        mistakes={
            100 * pooled: "That pools the two kinds of user, and so includes the confounder.",
            -100 * pooled: "That pools the two kinds of user. Compare within each.",
            100 * (light + heavy): "Each kind of user gives the effect. Do not add the two.",
            light: "That is right as a share of 1. Give it in percentage points.",
        },
        working="Among light users, 60% leave with a bug and 50% without. Among heavy users, 20% "
        "and 10%. Pooled, it is 28% against 42%, which has the wrong sign: most of those who met "
        "a bug are heavy users.",
    )


def kept_but_zero() -> Exercise:
    return Exercise(
        answer="b",
        hint='Answer "a", "b" or "c".',
        mistakes={
            "a": "They answer different questions. Think of B.",
            "c": "Neither method can tell a cause from a copy of one.",
        },
        working="This is B's pattern. Boruta asks whether a feature is related to the target at "
        "all, and conditional permutation whether it adds anything to the others. A twin is "
        "related, but adds nothing.",
    )
