"""Speed and size benchmarks, measured against other programs."""
