# A Spack recipe. It is untried: nobody has installed braggbench with it.
# ruff: noqa: F403, F405
# mypy: ignore-errors
import os

from spack.package import *
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage


class Braggbench(CMakePackage, CudaPackage, ROCmPackage):
    """Checks and times ports of X-ray crystallography kernels."""

    git = os.environ.get("BRAGGBENCH_URL", "file://" + os.getcwd())

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("kokkos", default=False, description="Build the Kokkos port")
    variant("mpi", default=True, description="Let campaigns use MPI")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")

    depends_on("benchmark")
    depends_on("boost+iostreams")
    depends_on("cbflib")
    depends_on("cli11")
    depends_on("cpp-httplib")
    depends_on("eigen")
    depends_on("fmt")
    depends_on("hdf5~mpi")
    depends_on("libisal")
    depends_on("libpng")
    depends_on("lz4")
    depends_on("msgpack-c@:3")
    depends_on("nlohmann-json")
    depends_on("pkgconfig", type="build")
    depends_on("random123")
    depends_on("tomlplusplus")
    depends_on("utf8cpp")
    depends_on("xxhash")
    depends_on("zlib-api")
    depends_on("kokkos+pic", when="+kokkos")
    depends_on("mpi", when="+mpi")

    # Spack has gemmi only for Python. This release is all headers.
    resource(
        name="gemmi", git="https://github.com/project-gemmi/gemmi.git", tag="v0.5.7"
    )

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define("CMAKE_UNITY_BUILD", True),
            self.define("gemmi_INCLUDE_DIR", f"{self.stage.source_path}/gemmi/include"),
            self.define_from_variant("BRAGGBENCH_CUDA", "cuda"),
            self.define_from_variant("BRAGGBENCH_HIP", "rocm"),
            self.define_from_variant("BRAGGBENCH_KOKKOS", "kokkos"),
            self.define_from_variant("BRAGGBENCH_MPI", "mpi"),
        ]
        for option, language, name in (
            ("+cuda", "CUDA", "cuda_arch"),
            ("+rocm", "HIP", "amdgpu_target"),
        ):
            if (
                self.spec.satisfies(option)
                and "none" not in self.spec.variants[name].value
            ):
                arguments.append(
                    self.define_from_variant(f"CMAKE_{language}_ARCHITECTURES", name)
                )
        return arguments
