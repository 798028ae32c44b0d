"""The experiments of Chu, Chuang and Yu."""
