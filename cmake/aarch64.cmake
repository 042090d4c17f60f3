# A toolchain file for 64-bit Arm, such as NVIDIA's Grace, with Debian's g++-aarch64-linux-gnu.
# The libraries are the system's arm64 packages, or those unpacked under BRAGGBENCH_SYSROOT.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

set(sysroot "$ENV{BRAGGBENCH_SYSROOT}")
if(sysroot)
  set(CMAKE_SYSROOT "${sysroot}")
  set(ENV{PKG_CONFIG_SYSROOT_DIR} "${sysroot}")
  set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
  foreach(kind LIBRARY INCLUDE PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
  endforeach()
endif()
set(ENV{PKG_CONFIG_LIBDIR} "${sysroot}/usr/lib/aarch64-linux-gnu/pkgconfig:${sysroot}/usr/share/pkgconfig")

# FindHDF5 would ask the build machine's h5cc.
set(HDF5_ROOT "${sysroot}/usr/lib/aarch64-linux-gnu/hdf5/serial")
set(HDF5_C_COMPILER_EXECUTABLE "" CACHE FILEPATH "")
