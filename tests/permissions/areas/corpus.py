from annotation.samples.balance import store_balance
from annotation.samples.design import SampleDesign
from annotation.samples.draw import draw_sample
from tests.permissions.table import API, MODELLERS, PAGE, RESEARCHERS, Route


def prepare(study):
    units = study.add_units(10)
    sample = draw_sample(member=study.owner, design=SampleDesign(size=4))
    store_balance(sample)
    return {"unit": units[0].pk, "sample": sample.pk}


ROUTES = [
    Route("GET", PAGE + "texts/", RESEARCHERS),
    Route("GET", PAGE + "texts/{unit}/", RESEARCHERS),
    Route("GET", API + "units/", MODELLERS),
    Route("GET", API + "units/?sample={sample}", RESEARCHERS),
    Route("GET", PAGE + "samples/", RESEARCHERS),
    Route("GET", PAGE + "samples/new/", RESEARCHERS),
    Route("GET", PAGE + "samples/{sample}/", RESEARCHERS),
    Route("GET", API + "samples/", RESEARCHERS),
    Route("POST", API + "samples/", RESEARCHERS, {"size": 2}),
    Route("GET", API + "samples/{sample}/", RESEARCHERS),
    Route("POST", API + "samples/{sample}/enlargements/", RESEARCHERS, {"size": 6}),
    Route("GET", API + "samples/{sample}/units/", RESEARCHERS, shows_answers=True),
    Route("DELETE", API + "samples/{sample}/", RESEARCHERS),
    Route("GET", API + "samples/{sample}/balance/", RESEARCHERS),
    Route("GET", API + "samples/{sample}/balance/chart/?by=outlet", RESEARCHERS),
]
