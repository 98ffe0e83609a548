"""Reviews and opinions in a DuckDB file, and the page, the report and the alerts that are made of them."""
