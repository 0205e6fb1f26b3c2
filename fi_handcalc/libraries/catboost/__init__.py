"""All that is particular to CatBoost."""
