"""How good, steady and alert the default tree is."""
