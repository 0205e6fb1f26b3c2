"""The course's site. `python -m website` builds it."""
