"""The setting `variable_depth`: documents stop early, and needless topics are hidden."""
