"""Plaintext: `!` comments and a grid of `.` and `O`. David Bell's dblife adds run counts."""
