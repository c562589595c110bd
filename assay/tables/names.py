"""Column names that say what a column holds, likeliest first."""

import re

UNIT = (
    *("unit", "unitid", "id", "docid", "documentid", "textid", "itemid", "postid", "tweetid", "articleid"),
    *("sentenceid", "messageid", "commentid", "caseid", "taskid", "instanceid", "uid", "uuid", "item"),
    *("case", "doc", "key", "nr", "no", "row", "filename"),
)
TEXT = (
    *("text", "fulltext", "content", "body", "sentence", "headline", "tweet", "message", "post", "comment"),
    *("article", "document", "paragraph", "review", "tekst", "texte", "texto", "title"),
)
CODER = (
    *("coder", "coderid", "codername", "annotator", "annotatorid", "rater", "raterid", "worker", "workerid"),
    *("observer", "judge", "codeur", "kodierer", "codierer", "codificador", "labeler"),
)
REMARKS = ("remark", "remarks", "note", "notes", "comment", "comments")
ROUND = ("round", "wave")
REPETITION = ("repetition", "rep", "run", "seed")
VALUE = ("value", "label", "labels", "code", "category", "class", "answer", "rating")
GOLD = ("gold", "goldlabel", *VALUE)
PREDICTION = ("prediction", "predicted", "predictedlabel", "pred", *VALUE)

KNOWN = frozenset((*UNIT, *TEXT, *CODER, *ROUND, *REPETITION, *GOLD, *PREDICTION)) - {"no"}


def bare(name: str) -> str:
    """Coder_ID, coder id and coderId are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def listing(names: list[str], most: int = 30) -> str:
    return ", ".join(f"{name:.60}" for name in names[:most]) + (", …" if len(names) > most else "")
