"""Checks of what operators rely on: kills, rescans, scale, a cluster and S3."""
