"""The audit's report: one page that needs no network, with its summary and figures as files."""

from checks.report.page import write_report

__all__ = ["write_report"]
