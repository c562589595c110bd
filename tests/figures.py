"""Every figure of a study, as the API gives it."""

# What is bound to differ in a copy: primary keys, links, jobs, and when a figure was computed.
_OWN = {"id", "round", "earlier_round", "sample", "gold_set", "run", "score", "job", "computed_at"}
_OWN |= {"sample_id", "coder_id", "round_id", "gate_id"}
_OF_PROJECT = (
    *("exports/units/", "exports/codings/?revisions=true", "exports/scores/"),
    *("codebook/versions/", "codebook/versions/1/", "training/", "reliability/"),
)


def figures_from(get):
    """The API's answers about a study, by a name that is the same in a copy."""
    found = {path: get(path) for path in _OF_PROJECT}
    for kind in ("samples", "rounds", "gold-sets", "runs"):
        for number, item in enumerate(sorted(get(f"{kind}/")["items"], key=lambda item: item["id"])):
            for place, path in enumerate(_paths(kind, item)):
                found[f"{kind} {number}, answer {place}"] = get(path)
    return _without_keys(found)


def _paths(kind, item):
    url = f"{kind}/{item['id']}/"
    if kind == "samples":
        ends = [] if item["design"] == "list" else ["balance/"]
    elif kind == "rounds":
        ends = ["reliability/", "reliability/variable/?variable=tone", "discussions/"]
    elif kind == "gold-sets":
        boards = ["leaderboard/", "leaderboard/comparison/?variable=tone"] if item["frozen_at"] else []
        ends = ["table/", "adjudications/", *boards]
    else:
        score = f"scores/{item['scores'][-1]['id']}/"
        return [
            url,
            f"{url}export/",
            score,
            f"{score}coders/?variable=topic",
            f"{score}shares/?variable=topic",
        ]
    return [url, *(url + end for end in ends)]


def _without_keys(value):
    if isinstance(value, list):
        return [_without_keys(item) for item in value]
    if isinstance(value, dict):
        return {key: _without_keys(item) for key, item in value.items() if not _is_key(key, item)}
    return value


def _is_key(name, value):
    return name in _OWN or (name == "rounds" and all(isinstance(item, int) for item in value))
