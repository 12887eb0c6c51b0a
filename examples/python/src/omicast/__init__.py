"""Prognostic signatures in omics data, with honest estimates of their worth."""

from ._api import *
from ._estimators import Recipe as Recipe
from ._model import Model as Model
from ._model import load_model as load_model
from ._pipeline import pipeline as pipeline
