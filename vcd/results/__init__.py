"""From matches to decisions: plain functions over what a search found."""
