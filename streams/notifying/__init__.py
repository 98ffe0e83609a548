"""Tells people of alerts, and of each week's themes, through Apprise. The dashboard role that serves runs it."""
