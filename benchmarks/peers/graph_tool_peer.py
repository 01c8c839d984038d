"""graph-tool's Bayesian network reconstruction, for Debian's own Python.

It reads cascades as JSON, and prints its CPU seconds and the edges of a sample, line after line.
An independent cascade is an epidemic in which each node recovers after one step.
"""

import json
import sys
import time

import graph_tool as gt
from graph_tool.inference import EpidemicsBlockState

nodes, cascades = json.load(sys.stdin)
gt.seed_rng(1)
graph = gt.Graph(directed=True)
graph.add_vertex(nodes)
series = []
for events in cascades:
    times, states = dict(events), graph.new_vertex_property("vector<int32_t>")
    for node in range(nodes):
        when = times.get(node, float("inf"))
        steps = range(max(times.values()) + 2)
        states[node] = [0 if step < when else 1 if step == when else 2 for step in steps]
    series.append(states)

began = time.process_time()
state = EpidemicsBlockState(
    graph, series, None, 1e-6, global_beta=0.25, nested=False, state_args={"B": 1}, aE=5 * nodes
)
spent = time.process_time() - began
while True:
    began = time.process_time()
    # With p=0 it is told that there is no background. Left to learn one, it explains most events
    # by that, and is far slower to find the edges.
    for _ in range(5):
        state.mcmc_sweep(niter=10, xstep=0, p=0)
    spent += time.process_time() - began
    print(json.dumps([spent, state.get_graph().get_edges().tolist()]), flush=True)
