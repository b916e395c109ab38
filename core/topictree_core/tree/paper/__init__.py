"""The preset `paper`: hLDA as published, with moves that leave its posterior invariant."""
