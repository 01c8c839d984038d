"""The Communities tab: the groups of a known network, found step by step."""
