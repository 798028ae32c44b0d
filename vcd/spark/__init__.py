"""Running steps on Spark. Knows nothing of methods, and alone imports pyspark."""
