"""Markdown instructions as safe HTML."""

import nh3
from markdown_it import MarkdownIt

# Typed HTML stays text, and pictures are off because they would call other hosts.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")


def markdown_to_html(text: str) -> str:
    return nh3.clean(_MARKDOWN.render(text), set_tag_attribute_values={"a": {"target": "_blank"}})
