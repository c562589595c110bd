"""`assay simulate`: how far F1 against an imperfect gold set is from the true F1."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, get_args

import typer
from pydantic_core import from_json

from assay.commands.shared import JsonOption, print_table, show
from assay.errors import InputError
from assay.simulation.options import Design
from assay.simulation.results import ChartKind, SimulationResult
from assay.simulation.tables import arm_notes, arm_tables, lead_note
from assay.validation import validate

_level = partial(typer.Option, rich_help_panel="Your own design (repeat an option for more levels)")


def simulate(
    paper: Annotated[bool, typer.Option("--paper", help="Replicate Song et al. (2020).")] = False,
    runs: Annotated[int | None, typer.Option(metavar="N", help="1,000 by default.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="0 by default.")] = None,
    charts: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="Write SVG and PNG.")
    ] = None,
    as_json: JsonOption = False,
    alpha: Annotated[list[float] | None, _level(help="The coders' reliability.")] = None,
    size: Annotated[list[int] | None, _level(help="Units in the sample.")] = None,
    coders: Annotated[list[int] | None, _level(help="Coders in the study.")] = None,
    coding: Annotated[list[str] | None, _level(help="sole or duplicated.")] = None,
    sampling: Annotated[list[str] | None, _level(help="random or biased.")] = None,
    arm: Annotated[list[str] | None, _level(help="sml or dictionary.")] = None,
    threshold: Annotated[list[float] | None, _level(help="The F1 that passes.")] = None,
    design: Annotated[
        Path | None, _level(metavar="FILE", exists=True, dir_okay=False, help="JSON with any setting.")
    ] = None,
) -> None:
    """Simulate how far F1 against an imperfect gold set is from the true F1."""
    levels = {"alphas": alpha, "sizes": size, "coders": coders, "codings": coding, "samplings": sampling}
    own = _given(**levels, arms=arm, thresholds=threshold)
    if paper == bool(own or design):
        raise InputError("Give either --paper, or a design of your own with --alpha, --size and so on.")
    effort = _given(runs=runs, seed=seed)
    chosen = Design.of_paper(**effort) if paper else validate(Design, _read(design) | own | effort)
    result = _run(chosen)
    show(result, as_json=as_json, readable=lambda: _print(result))
    if charts:
        _write_charts(result, charts)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _read(file: Path | None) -> dict[str, Any]:
    try:
        settings = from_json(file.read_text("utf-8-sig")) if file else {}
    except ValueError as error:
        raise InputError(f"{file} is not JSON in UTF-8: {error}.") from None
    if not isinstance(settings, dict):
        raise InputError(f'{file} must hold one JSON object, such as {{"alphas": [0.6, 0.8]}}.')
    return settings


def _run(design: Design) -> SimulationResult:
    from rich.console import Console
    from rich.progress import Progress

    from assay.simulation import engine

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        return engine.simulate(
            design, partial(progress.advance, progress.add_task("Runs", total=design.runs))
        )


def _print(result: SimulationResult) -> None:
    typer.echo(f"{lead_note(result)}\n")
    for title, arm in result.arms.items():
        for table in arm_tables(arm):
            print_table(f"{title}: {table.title}", table.header, table.rows)
        typer.echo("\n".join([*arm_notes(arm), ""]))


def _write_charts(result: SimulationResult, folder: Path) -> None:
    from assay.charts.render import to_png, to_svg
    from assay.charts.simulation import simulation_chart

    try:
        folder.mkdir(parents=True, exist_ok=True)
        for kind in get_args(ChartKind):
            chart = simulation_chart(result, kind)
            (folder / f"{kind}.svg").write_text(to_svg(chart), "utf-8")
            (folder / f"{kind}.png").write_bytes(to_png(chart))
    except OSError as error:
        raise InputError(f"The charts cannot be written to {folder}: {error.strerror}.") from None
    typer.echo(f"Wrote the charts to {folder}.", err=True)
