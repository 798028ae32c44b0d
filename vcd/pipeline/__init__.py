"""A run from listing to tables: what is left to do, and the steps that do it on Spark."""
