"""How a finding's level looks."""

from regress.diagnosis.finding import Finding, Level
from regress.diagnosis.findings import CHECKS
from regress.ui.text import message

BADGES: dict[Level, str] = {
    "matters": ":red-badge[Matters]",
    "minor": ":orange-badge[Minor]",
    "clear": ":green-badge[Clear]",
    "unknown": ":gray-badge[Unknown]",
}
MEANING = (
    "**Matters**: it is there, and it changes estimates, intervals or predictions. **Minor**: it is there, "
    "but changes little. **Clear**: nothing was seen, which is no proof. "
    "**Unknown**: it could not be checked."
)


def headline(finding: Finding) -> str:
    """A remark goes by its title, and a quiet check by its name."""
    if finding.is_remark:
        return f"{BADGES[finding.level]} **{message(finding.title)}**"
    title = finding.title[0].lower() + finding.title[1:]
    return f"{BADGES[finding.level]} {CHECKS[finding.check].heading}: {message(title)}"
