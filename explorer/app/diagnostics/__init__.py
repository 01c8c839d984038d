"""The Diagnostics tab: whether a run can be trusted."""
