# Read by `dagster dev` in this folder. `gazehouse ui` keeps its instance in the home instead.
telemetry:
  enabled: false
