"""Golly's macrocell format: a quadtree, one node a line."""
