"""Public corpora go in, each in its own format; labelled turns about tables come out."""
