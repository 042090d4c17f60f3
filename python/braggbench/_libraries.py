"""What timing must know of each array library: how to move arrays, and how to wait."""

import importlib
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Numpy:
    """It also takes the arrays of any other library that speaks DLPack."""

    name = "numpy"

    def __init__(self, is_on_gpu: bool, device: int) -> None:
        self.module: Any = importlib.import_module(self.name)
        self.gpu_name = ""

    def move(self, array: NDArray[Any]) -> Any:
        return array

    def force(self, result: Any) -> Any:
        """An array of this library, whose work has been started."""
        return result if isinstance(result, np.ndarray) else np.from_dlpack(result)

    def copy(self, array: Any) -> Any:
        """As the array's next user would see it."""
        return array.copy()

    def wait(self) -> None:
        """For every queue of the device."""

    def to_host(self, array: Any) -> NDArray[Any]:
        return np.asarray(array)


class Cupy(Numpy):
    name = "cupy"

    def __init__(self, is_on_gpu: bool, device: int) -> None:
        super().__init__(is_on_gpu, device)
        self.module.cuda.Device(device).use()
        properties = self.module.cuda.runtime.getDeviceProperties(device)
        self.gpu_name = properties["name"].decode()

    def move(self, array: NDArray[Any]) -> Any:
        return self.module.asarray(array)

    def force(self, result: Any) -> Any:
        is_own = isinstance(result, self.module.ndarray)
        return result if is_own else self.module.from_dlpack(result)

    def wait(self) -> None:
        self.module.cuda.runtime.deviceSynchronize()

    def to_host(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.get())


class Torch(Numpy):
    name = "torch"

    def __init__(self, is_on_gpu: bool, device: int) -> None:
        super().__init__(is_on_gpu, device)
        self.device = f"cuda:{device}" if is_on_gpu else "cpu"
        if is_on_gpu:
            self.module.cuda.set_device(device)
            self.gpu_name = self.module.cuda.get_device_name(device)

    def move(self, array: NDArray[Any]) -> Any:
        return self.module.tensor(array, device=self.device)

    def force(self, result: Any) -> Any:
        if not isinstance(result, self.module.Tensor):
            return self.module.from_dlpack(result)
        return result.detach().resolve_conj().resolve_neg()

    def copy(self, array: Any) -> Any:
        return array.clone()

    def wait(self) -> None:
        if self.module.cuda.is_initialized():
            self.module.cuda.synchronize()

    def to_host(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.cpu())


class Jax(Numpy):
    name = "jax"

    def __init__(self, is_on_gpu: bool, device: int) -> None:
        # JAX would take most of the GPU's memory, some of which the witness needs.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        super().__init__(is_on_gpu, device)
        self.module.config.update("jax_enable_x64", True)  # or doubles arrive as floats
        devices = self.module.devices("gpu" if is_on_gpu else "cpu")
        self.device = devices[device if is_on_gpu else 0]
        self.module.config.update("jax_default_device", self.device)
        self.gpu_name = self.device.device_kind if is_on_gpu else ""

    def move(self, array: NDArray[Any]) -> Any:
        return self.module.device_put(array, self.device).block_until_ready()

    def force(self, result: Any) -> Any:
        is_own = isinstance(result, self.module.Array)
        own = result if is_own else self.module.numpy.from_dlpack(result)
        return own.block_until_ready()


LIBRARIES = {library.name: library for library in (Numpy, Cupy, Torch, Jax)}
DLPACK_HOST = 1


class OpenLibraries:
    """Those that a port has used, each set to its device."""

    def __init__(self, device: int) -> None:
        self._device = device
        self.opened: dict[tuple[str, bool], Numpy] = {}

    def get(self, name: str, is_on_gpu: bool) -> Numpy:
        if (name, is_on_gpu) not in self.opened:
            self.opened[name, is_on_gpu] = LIBRARIES[name](is_on_gpu, self._device)
        return self.opened[name, is_on_gpu]

    def for_result(self, result: Any, declared: Numpy) -> Numpy:
        """The result's own library if we know it, or else one that can reach its memory."""
        name = type(result).__module__.partition(".")[0].replace("jaxlib", "jax")
        if name == declared.name:
            return declared
        is_on_gpu = result.__dlpack_device__()[0] != DLPACK_HOST
        if name in LIBRARIES:
            return self.get(name, is_on_gpu)
        if not is_on_gpu:
            return self.get("numpy", False)
        return declared if declared.gpu_name else self.get("cupy", True)

    def wait(self) -> None:
        for library in self.opened.values():
            library.wait()
