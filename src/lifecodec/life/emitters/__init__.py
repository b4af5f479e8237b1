"""Guns, puffers and rakes: engines that recur while they emit objects."""
