"""The researcher audits the gold set, so that each score also stands against the auditor."""

from annotation.rounds.opening import close_round
from assay_site.demo.coders import code_round
from assay_site.demo.study import Study
from evaluation.audits.opening import NewAudit, open_audit
from evaluation.gold.finding import current_gold_sets


def audit_gold_set(study: Study) -> None:
    gold_set = current_gold_sets(study.project).get()
    round_ = open_audit(member=study.researcher, gold_set=gold_set, options=NewAudit(seed=study.seed()))
    code_round(study, round_, [study.researcher], error_rate=0.018)
    close_round(member=study.researcher, round_=round_)
