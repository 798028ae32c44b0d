"""The default method: local points that agree in place, then motion that agrees in time."""
