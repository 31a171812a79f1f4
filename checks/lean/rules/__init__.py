"""One exporter for each rule of the verifier, and what several of them share."""
