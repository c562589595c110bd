from typing import Any, get_args

from django.http import HttpRequest, HttpResponse

from annotation.access import Can, require
from annotation.imports.kinds import importer_for, importers
from annotation.imports.preview import Preview, preview_import
from annotation.imports.requests import find_import, visible_imports
from annotation.imports.undoing import obstacle
from annotation.models import Member, Round
from assay.codebook import Level
from assay.tables.limits import MAX_UNITS
from frontend.pages import paginate, project_page, show

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar", "none": "None: one column"}
ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1256",
    "mac-roman",
    "shift-jis",
    "gbk",
)
SHAPES = {
    "long": "A row for each unit and coder",
    "wide": "A column for each coder",
    "transposed": "A row for each coder",
    "recal": "ReCal: two columns for each variable",
    "per-coder": "A file or sheet for each coder",
}


def imports(request: HttpRequest, member: Member) -> HttpResponse:
    page = paginate(request, visible_imports(member))
    return show(request, member, "imports/list.html", page=page, importers=importers())


def new_import(request: HttpRequest, member: Member) -> HttpResponse:
    importer = importer_for(request.GET.get("kind", "units"))
    require(member, importer.can)
    return show(request, member, "imports/new.html", importer=importer, importers=importers(), most=MAX_UNITS)


def one_import(request: HttpRequest, member: Member, import_id: int) -> HttpResponse:
    source = find_import(member, import_id)
    context: dict[str, Any] = {"source": source, "importer": importer_for(source.kind)}
    if not source.is_editable:
        context |= {"report": source.report, "obstacle": obstacle(source)}
        return show(request, member, "imports/outcome.html", **context)
    preview = preview_import(member=member, source=source)
    return show(request, member, "imports/preview.html", **context, **_choices(member, preview))


def _choices(member: Member, preview: Preview) -> dict[str, Any]:
    """What the fields of any kind's options offer."""
    project, options = member.project, preview.options
    report = preview.report.model_dump(mode="json") if preview.report else {}
    versions = list(project.codebook_versions.order_by("-number"))
    rounds = list(project.rounds.exclude(purpose=Round.Purpose.RETEST).select_related("codebook_version"))
    wanted = [
        *(version for version in versions if version.number == options.get("codebook_version")),
        *(round_.codebook_version for round_ in rounds if round_.pk == options.get("retest_of")),
        *versions,
    ]
    roles = {*(options.get("unit") or []), *(options.get(role) for role in ("coder", "round", "text"))}
    answers = {answer["column"]: answer for answer in options.get("answers") or []}
    return {
        "preview": preview,
        "options": options,
        "report": report,
        "separators": SEPARATORS,
        "encodings": dict.fromkeys(filter(None, [options["encoding"], *ENCODINGS])),
        "shapes": SHAPES,
        "versions": versions,
        "version": wanted[0] if wanted else None,
        "rounds": rounds,
        "samples": project.samples.order_by("-pk"),
        "levels": get_args(Level),
        "drafted": [] if versions else _drafted(options, report),
        "mapping": [
            (
                column,
                answers.get(column),
                list({row[place]: None for row in preview.rows.values() if row[place].strip()}),
            )
            for place, column in enumerate(preview.columns)
            if column in answers or column not in roles
        ],
    }


def _drafted(options: dict[str, Any], report: dict[str, Any]) -> list[tuple[str, object, list[str]]]:
    """Each variable's name, what the user said of it, and the codes that were found."""
    names = [answer["variable"] for answer in options.get("answers") or []] or [options.get("variable")]
    hints = {hint["name"]: hint for hint in options.get("variables", [])}
    found = {item["name"]: [c["code"] for c in item["categories"]] for item in report.get("variables", [])}
    return [(name, hints.get(name), found.get(name, [])) for name in dict.fromkeys(names) if name]


urlpatterns = [
    project_page("imports/", imports, Can.RESEARCH, "imports"),
    project_page("imports/new/", new_import, Can.RESEARCH, "new-import"),
    project_page("imports/<int:import_id>/", one_import, Can.RESEARCH, "import"),
]
