"""The trainer role. `role` decides when to train and publishes; `job` makes the candidate from `sources`."""
