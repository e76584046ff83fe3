"""Makes a trained network smaller: prunes it, and teaches what is left the whole one's outputs."""
