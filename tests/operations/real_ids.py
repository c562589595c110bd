"""Schemathesis hooks. Generated ids name nothing, so most are swapped for the demo study's own."""

import json
import os
from itertools import cycle

import schemathesis

REAL = {name: cycle(values) for name, values in json.loads(os.environ["ASSAY_REAL_VALUES"]).items()}
# The rest stay as they were generated.
SWAP = cycle([True] * 6 + [False])


@schemathesis.hook
def before_call(context, case, kwargs):
    if not next(SWAP):
        return
    for part in (case.path_parameters, case.query, case.body):
        for name, value in part.items() if isinstance(part, dict) else ():
            # A value of the wrong type is there on purpose.
            if name in REAL and type(value) is type(real := next(REAL[name])):
                part[name] = real
