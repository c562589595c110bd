"""The rules of a study: variables, categories and filters, and which answers they allow."""

from assay.codebook.answers import Answer, Answers, check_answers, in_words
from assay.codebook.matching import InvalidValueError, ValueMatcher
from assay.codebook.spec import Category, Codebook, Example, Filter, Level, Variable, VariableType
from assay.codebook.spelling import CANNOT_CODE, NOT_APPLICABLE, fold

__all__ = [
    "CANNOT_CODE",
    "NOT_APPLICABLE",
    "Answer",
    "Answers",
    "Category",
    "Codebook",
    "Example",
    "Filter",
    "InvalidValueError",
    "Level",
    "ValueMatcher",
    "Variable",
    "VariableType",
    "check_answers",
    "fold",
    "in_words",
]
