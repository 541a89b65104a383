from contextlib import contextmanager

import pytest

from gentask import kernels


class Rig:
    """A device whose kernels write their names in a log when they run."""

    def __init__(self, soc="Ascend910B1"):
        self.device = kernels.Device(soc)
        self.log = []

    def task(self, name, **options):
        return self.launch(name, lambda: self.log.append(name), **options)

    def failing(self, name="bad", type=kernels.KernelType.AICORE):
        return self.launch(name, lambda: 1 / 0, type=type)

    def launch(self, name, body, args=(), type=kernels.KernelType.AICORE, **options):
        function = self.device.register_kernel(kernels.Kernel(name, type, body=body))
        return kernels.KernelLaunch(function, args, **options)


@pytest.fixture
def rig():
    return Rig()


@pytest.fixture
def device(rig):
    return rig.device


@pytest.fixture
def stream(device):
    return device.create_stream()


@pytest.fixture
def other(device):
    return device.create_stream()


@pytest.fixture
def refused():
    """`with refused(code, task):` expects an AclError with this code and offending task."""

    @contextmanager
    def expect(code, task=None, match=None):
        with pytest.raises(kernels.AclError, match=match) as caught:
            yield caught
        assert caught.value.code == code
        assert task is None or caught.value.task is task

    return expect
