"""Coders of a binary variable who err independently, and as often on a yes as on a no."""

from math import comb, sqrt


def coder_error(alpha: float, prevalence: float) -> float:
    """The error rate e at which coders reach this alpha.

    They say yes at the rate q = p + e(1 - 2p), and alpha = 1 - e(1 - e) / (q(1 - q)).
    """
    return (1 - sqrt(alpha / (alpha + 4 * prevalence * (1 - prevalence) * (1 - alpha)))) / 2


def alpha_of(error: float, prevalence: float) -> float:
    """The inverse of `coder_error`."""
    share = prevalence + error * (1 - 2 * prevalence)
    return 1 - error * (1 - error) / (share * (1 - share))


def error_from_disagreement(disagreement: float) -> float:
    """The error rate e at which two coders differ this often, which is 2e(1 - e)."""
    return (1 - sqrt(max(1 - 2 * disagreement, 0))) / 2


def true_share(share: float, error: float) -> float:
    """The prevalence behind the share of yeses among labels with this error rate."""
    return (share - error) / (1 - 2 * error)


def majority_wrong(error: float, votes: int) -> float:
    """The chance that more than half of the votes are wrong."""
    return sum(_exactly(wrong, votes, error) for wrong in range(votes // 2 + 1, votes + 1))


def tied(error: float, votes: int) -> float:
    return 0 if votes % 2 else _exactly(votes // 2, votes, error)


def gold_error(error: float, votes: int) -> float:
    """The chance of a wrong gold label, where one more coder settles a tie."""
    return majority_wrong(error, votes) + tied(error, votes) * error


def _exactly(wrong: int, votes: int, error: float) -> float:
    return comb(votes, wrong) * error**wrong * (1 - error) ** (votes - wrong)
