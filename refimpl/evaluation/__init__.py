"""Cross-validation, comparison, statistics, thresholds and calibration."""
