"""What the map stages do with each row. These run beside the decoders, and import no Spark."""
