"""From rankings to a decision: which features a model needs, and which smaller set will do.

Start with `run.py`. These words keep one meaning throughout:

feature   one column, or the columns that `feature_groups` joins; named by its number
cluster   features that are closely related. The report calls them "group 1", "group 2", ...
entry     something that is tested: first each feature, and then each cluster
scope     where it is tested: first over all the rows (`OVERALL`), and then in each segment
bundle    rows that may err together: one of the user's row groups, a block of time, or one row
job       what `Refits` does with each fold's model
"""

from .report import Report
from .run import audit

__all__ = ["Report", "audit"]
