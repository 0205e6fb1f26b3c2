"""All that is particular to XGBoost."""
