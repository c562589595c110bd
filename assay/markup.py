"""Markdown instructions as safe HTML."""

from collections.abc import Callable
from functools import cache

import nh3


def markdown_to_html(text: str) -> str:
    return nh3.clean(_renderer()(text), set_tag_attribute_values={"a": {"target": "_blank"}})


@cache
def _renderer() -> Callable[[str], str]:
    from markdown_it import MarkdownIt

    # Typed HTML stays text, and pictures are off because they would call other hosts.
    return MarkdownIt("js-default", {"breaks": True}).disable("image").render
