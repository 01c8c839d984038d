"""The Compare tab: a pinned result against the current one."""
