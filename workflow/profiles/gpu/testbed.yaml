testbed: gpu
