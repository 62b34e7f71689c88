"""Disproportionality: is an event reported with a drug more often than with the others?"""

from math import exp, log2, sqrt
from typing import NamedTuple

Z = 1.959964  # for 95% intervals
MIN_REPORTS, MIN_PRR, MIN_CHI_SQUARED = 3, 2, 4  # the screen of Evans et al. (2001)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Disproportionality(NamedTuple):
    prr: Estimate
    ror: Estimate
    ic: Estimate
    chi_squared: float
    signal: bool


def disproportionality(a: int, b: int, c: int, d: int) -> Disproportionality | None:
    """From the reports of: the pair, the drug with other events, the event with other drugs, and
    the rest. None if the pair is not reported, or there is no other drug or no other event."""
    if not (a and c + d and b + d):
        return None
    total = a + b + c + d
    corrected = max(abs(a * d - b * c) - total / 2, 0)  # Yates
    chi_squared = total * corrected**2 / ((a + b) * (c + d) * (a + c) * (b + d))
    prr, ror = (
        _prr(*_filled(a, b, c, d, when=not c)),
        _ror(*_filled(a, b, c, d, when=0 in (b, c, d))),
    )
    signal = a >= MIN_REPORTS and prr.value >= MIN_PRR and chi_squared >= MIN_CHI_SQUARED
    return Disproportionality(prr, ror, _ic(a, (a + b) * (a + c) / total), chi_squared, signal)


def _filled(*cells: int, when: bool) -> list[float]:
    """Haldane's correction, for a table whose empty cell would leave a ratio undefined."""
    return [cell + 0.5 * when for cell in cells]


def _prr(a: float, b: float, c: float, d: float) -> Estimate:
    return _ratio(a / (a + b) / (c / (c + d)), 1 / a - 1 / (a + b) + 1 / c - 1 / (c + d))


def _ror(a: float, b: float, c: float, d: float) -> Estimate:
    return _ratio(a * d / (b * c), 1 / a + 1 / b + 1 / c + 1 / d)


def _ratio(value: float, log_variance: float) -> Estimate:
    factor = exp(Z * sqrt(max(log_variance, 0)))
    return Estimate(value, value / factor, value * factor)


def _ic(observed: int, expected: float) -> Estimate:
    """The shrunk information component of Norén et al. (2013), with their approximate limits."""
    n = observed + 0.5
    ic = log2(n / (expected + 0.5))
    return Estimate(ic, ic - 3.3 * n**-0.5 - 2 * n**-1.5, ic + 2.4 * n**-0.5 - 0.5 * n**-1.5)
