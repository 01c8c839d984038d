"""MCMC: its proposals, its moves, the draws that it keeps, and whether they have mixed."""
