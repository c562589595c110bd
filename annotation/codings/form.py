"""A codebook as the question form in the browser takes it, with its Markdown made safe HTML."""

from html import escape

from assay.codebook import Codebook, Filter, VariableType
from assay.codebook.spec import Explained
from assay.figures import Figures
from assay.markup import markdown_to_html


class CategoryForm(Figures):
    code: str
    label: str
    instructions_html: str


class VariableForm(Figures):
    name: str
    type: VariableType
    question: str
    minimum: float | None
    maximum: float | None
    filter: Filter | None
    instructions_html: str
    categories: list[CategoryForm]


class CodebookForm(Figures):
    instructions_html: str
    variables: list[VariableForm]


def codebook_form(codebook: Codebook) -> CodebookForm:
    return CodebookForm(
        instructions_html=_instructions(codebook),
        variables=[
            VariableForm(
                name=variable.name,
                type=variable.type,
                question=variable.title,
                minimum=variable.lowest,
                maximum=variable.maximum,
                filter=variable.filter,
                instructions_html=_instructions(variable),
                categories=[
                    CategoryForm(code=c.code, label=c.title, instructions_html=_instructions(c))
                    for c in variable.categories
                ],
            )
            for variable in codebook.variables
        ],
    )


def _instructions(explained: Explained) -> str:
    parts = [markdown_to_html(text) for text in (explained.definition, explained.rules) if text.strip()]
    for example in explained.examples:
        note = markdown_to_html(example.note) if example.note else ""
        parts.append(
            f'<blockquote><p class="user-text example">{escape(example.text)}</p>{note}</blockquote>'
        )
    return "".join(parts)
