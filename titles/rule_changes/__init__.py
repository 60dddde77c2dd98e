"""Changes of the scale, the thresholds and the depreciation."""
