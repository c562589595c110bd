from tests.permissions.areas.runs import SCORE, TAB, prepare
from tests.permissions.table import API, MODELLERS, RESEARCHERS, Route

__all__ = ["ROUTES", "prepare"]

ROUTES = [
    Route("GET", TAB + "corrected/", RESEARCHERS),
    Route("GET", TAB + "corrected/summary/", MODELLERS),
    Route("GET", SCORE + "corrected/", MODELLERS),
    Route("GET", API + "gold-sets/{gold}/audits/", RESEARCHERS),
    Route("POST", API + "gold-sets/{gold}/audits/", RESEARCHERS, {}),
]
