"""A language model that fills in a form, for the judges and for synthesis."""
