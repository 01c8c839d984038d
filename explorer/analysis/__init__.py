"""Questions asked of a posterior: scores, checks, spread and the choice of sources."""
