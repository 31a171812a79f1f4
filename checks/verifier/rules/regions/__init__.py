"""Rules that bound the regions of networks with several inputs."""
