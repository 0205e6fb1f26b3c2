from ..marking import Exercise
from .models import abcd_model


def in_use() -> Exercise:
    counts = abcd_model()[0].feature_importances_
    return Exercise(
        answer=int((counts > 0).sum()),
        decimals=0,
        hint="A feature is in use if its split count is above 0. Look at the check above.",
        mistakes={
            2: "Two features cause the label, but the model does not know which. See the counts.",
            3: "D is pure noise, but look at its split count.",
        },
        working=f"Every split count is above 0. Even D, which is pure noise, has {counts[3]} "
        "splits. Lesson 06 shows why a model asks about noise.",
    )
