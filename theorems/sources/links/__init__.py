"""The claims of "Rethink Depth Separation with Intra-layer Links" (ICLR 2023 submission).

Our copy is machine-read text, so a wrong constant may be the scan's fault and not the authors'.
"""
