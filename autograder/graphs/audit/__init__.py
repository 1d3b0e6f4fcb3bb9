"""`audit`: the faults at the boundaries between a graph and its subgraphs."""

from autograder.graphs.audit.auditor import aaudit, audit, audit_trace
from autograder.graphs.audit.findings import CODES, Code, Finding
from autograder.graphs.audit.result import Audit

__all__ = ["CODES", "Audit", "Code", "Finding", "aaudit", "audit", "audit_trace"]
