from xml.etree import ElementTree

import pytest

from assay.charts.render import to_svg
from assay.charts.scores import intervals_chart
from assay.figures import Estimate

SHOWN = {"a\x01b": "a\ufffdb", "a\nb": "a b", "constructor": "constructor", '<b>\\"': '<b>\\"'}


@pytest.mark.parametrize("label", SHOWN)
def test_any_label_or_title_is_drawn_as_text(label):
    svg = to_svg(intervals_chart({label: Estimate(value=0.5, low=0.1, high=0.9)}, title=label))
    assert list(ElementTree.fromstring(svg).itertext()).count(SHOWN[label]) == 2
