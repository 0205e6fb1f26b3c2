"""One description of a tree model, whichever library made it, and of the rows that it reads."""
