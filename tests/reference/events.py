"""Cascades and networks as plain sets and dictionaries, to compare with what a test wrote."""

from explorer.data import Upload


def text_file(text):
    return Upload("a.csv", text.encode())


def events_of(cascades):
    return {
        (name, cascades.nodes[cascades.node[k]], cascades.time[k])
        for c, name in enumerate(cascades.names)
        for k in range(cascades.start[c], cascades.start[c + 1])
    }


def edges_of(network):
    weights = [None] * len(network.source) if network.weight is None else network.weight
    edges = zip(network.source, network.target, weights, strict=True)
    return {(network.nodes[i], network.nodes[j]): weight for i, j, weight in edges}
