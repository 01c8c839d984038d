"""The Explore screen: a card a file."""
