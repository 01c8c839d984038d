"""The Prior lab tab: what a prior assumes, whether it expects the data, and where it decides."""
