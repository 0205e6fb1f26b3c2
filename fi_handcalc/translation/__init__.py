"""The Japanese edition: the English lessons and pages, with their text looked up in `ja/*.po`."""
