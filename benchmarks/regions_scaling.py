"""Time and peak memory for each region of the square [-1, 1]^2, as random networks grow.

python benchmarks/regions_scaling.py 64x4 224x4 [--activation-only] [--jobs N]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from regions_networks import dense

DEPTHSEP = Path(sys.executable).with_name("depthsep")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="+", metavar="WIDTHxDEPTH")
    arguments, flags = parser.parse_known_args()
    print("network    regions   wall s    CPU s  CPU microseconds each  peak MB")
    with tempfile.TemporaryDirectory() as folder:
        for shape in arguments.shapes:
            net = dense(Path(folder, "net.json"), 2, *map(int, shape.split("x")))
            command = [DEPTHSEP, "regions", net, "--on=-1:1", "--json", *flags]
            start = time.perf_counter()
            child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            regions = json.load(child.stdout)["activation_regions"]
            usage = os.wait4(child.pid, 0)[2]
            wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
            each, megabytes = 1e6 * cpu / regions, usage.ru_maxrss / 1024
            print(f"{shape:8} {regions:9} {wall:8.2f} {cpu:8.2f} {each:22.1f} {megabytes:8.0f}")


if __name__ == "__main__":
    main()
