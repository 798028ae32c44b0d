"""Video copy detection on Apache Spark."""
