"""The stages, each of which reads tables and writes one; and the commands that string them up."""
