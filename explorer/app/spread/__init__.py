"""The Spread tab: replays, what-ifs, and the choice of the next experiment."""
