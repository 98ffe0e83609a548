"""The Faust app and its agents, state in Redis, retrain scheduling and HTTP."""
