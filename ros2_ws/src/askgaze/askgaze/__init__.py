"""The command line and bringup."""
