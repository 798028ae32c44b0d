"""The default method's accuracy and cost, and the speed of every interface."""
