"""Great Expectations suites, and their wiring as asset checks."""

import os

# Gaze is biometric data, so nothing about its checks leaves the machine.
os.environ["GX_ANALYTICS_ENABLED"] = "false"
