testbed: gpus
