"""All that is particular to LightGBM."""
