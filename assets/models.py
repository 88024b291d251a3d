"""The Visual Attention Index."""
