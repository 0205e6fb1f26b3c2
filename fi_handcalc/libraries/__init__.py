"""All that is particular to XGBoost, LightGBM or CatBoost, in a folder for each."""
