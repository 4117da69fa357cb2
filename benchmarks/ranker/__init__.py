"""Fitting the weights of the ranker: `choices` builds the table of features from pages, and `fit` reads only that."""
