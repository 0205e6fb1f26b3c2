"""What a learner needs before the first lesson: a copy of the course and a check of the set-up."""
