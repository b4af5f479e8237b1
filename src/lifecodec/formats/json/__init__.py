"""JSON: an array, JSON Lines or a single object, where each object has an `rle` key."""
