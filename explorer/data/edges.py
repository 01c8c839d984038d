"""Networks from files."""

from typing import Any
import numpy as np
import pandas as pd
from explorer.data.network import Network
from explorer.data.source import frame


def read_network(source: Any, *, undirected: bool = False, **options: Any) -> Network:
    if isinstance(source, Network):
        return source
    if isinstance(source, str) and source.startswith("demo:"):
        from explorer.data.demos import load_demo

        return load_demo(source).truth
    if hasattr(source, "is_directed"):
        return Network.from_networkx(source, undirected=undirected)
    table = frame(source)
    codes, nodes = pd.factorize(pd.concat([table.iloc[:, 0], table.iloc[:, 1]]))
    weight = table["weight"].to_numpy(float) if "weight" in table else None
    return Network.from_codes(list(nodes), *np.split(codes, 2), weight, undirected=undirected)


def read_pair_table(source: Any) -> pd.DataFrame:
    table = frame(source).reindex(columns=["source", "target", "mean", "sd", "status"])
    table[["mean", "sd"]] = table[["mean", "sd"]].apply(pd.to_numeric)
    return table.fillna({"status": ""})
