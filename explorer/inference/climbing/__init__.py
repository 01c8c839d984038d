"""The methods that climb an objective: `vi`, `bohning` and `map`."""
