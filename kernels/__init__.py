"""The device side: kernels, streams, task parameters and the dry run."""
