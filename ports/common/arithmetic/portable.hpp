// The little that arithmetic needs in order to compile for hosts and devices alike.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

// Clang, unlike nvcc, does not declare the built-ins by itself.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

// Code for a GPU, with the maths functions of CUDA or HIP. OpenMP's offload has them too.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__AMDGCN__)
#define BB_DEVICE_PASS
#endif

#if defined(__CUDACC__) || defined(__HIPCC__)
#define BB_INLINE __host__ __device__ __forceinline__
#define BB_RARE __host__ __device__ inline
#elif defined(BB_DEVICE_PASS) || defined(__SYCL_DEVICE_ONLY__)
#define BB_INLINE [[gnu::always_inline]] inline
#define BB_RARE inline
#else
// Inlining lets a loop be compiled for the instruction set of the function that holds it.
#define BB_INLINE [[gnu::always_inline]] inline
#define BB_RARE [[gnu::noinline]] inline
#endif

#if defined(BB_DEVICE_PASS) || defined(__SYCL_DEVICE_ONLY__)
#define BB_UNROLL_ON_DEVICE _Pragma("unroll")
#else
#define BB_UNROLL_ON_DEVICE
#endif

namespace braggbench::ports {

inline constexpr double kPi = 3.14159265358979323846;

struct Vec3 {
  double x;
  double y;
  double z;

  BB_INLINE double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

BB_INLINE Vec3 as_vec3(const double* xyz) { return {xyz[0], xyz[1], xyz[2]}; }
BB_INLINE Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
BB_INLINE Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
BB_INLINE Vec3 operator*(double s, Vec3 a) { return {s * a.x, s * a.y, s * a.z}; }
BB_INLINE double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
BB_INLINE double length(Vec3 a) { return ::sqrt(dot(a, a)); }
BB_INLINE Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Rodrigues' formula.
BB_INLINE Vec3 rotate(Vec3 v, Vec3 unit_axis, double angle_rad) {
  const double cosine = ::cos(angle_rad);
  return cosine * v + ::sin(angle_rad) * cross(unit_axis, v) +
         (dot(unit_axis, v) * (1 - cosine)) * unit_axis;
}

// By rows.
struct Mat3 {
  Vec3 x;
  Vec3 y;
  Vec3 z;

  BB_INLINE Vec3 operator[](int row) const { return row == 0 ? x : row == 1 ? y : z; }
};

inline constexpr Mat3 kUnitMatrix{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

BB_INLINE Mat3 as_mat3(const double* rows) {
  return {as_vec3(rows), as_vec3(rows + 3), as_vec3(rows + 6)};
}
BB_INLINE Mat3 as_mat3(const double (&rows)[3][3]) {
  return {as_vec3(rows[0]), as_vec3(rows[1]), as_vec3(rows[2])};
}
BB_INLINE Vec3 operator*(const Mat3& m, Vec3 v) { return {dot(m.x, v), dot(m.y, v), dot(m.z, v)}; }
// A row vector times a matrix.
BB_INLINE Vec3 operator*(Vec3 row, const Mat3& m) {
  return row.x * m.x + row.y * m.y + row.z * m.z;
}
BB_INLINE Mat3 operator*(const Mat3& a, const Mat3& b) { return {a.x * b, a.y * b, a.z * b}; }
BB_INLINE Mat3 operator*(double s, const Mat3& m) { return {s * m.x, s * m.y, s * m.z}; }
BB_INLINE Mat3 operator+(const Mat3& a, const Mat3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
BB_INLINE Mat3 transposed(const Mat3& m) {
  return {{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}
BB_INLINE double determinant(const Mat3& m) { return dot(m.x, cross(m.y, m.z)); }
BB_INLINE Mat3 inverse(const Mat3& m) {
  return 1 / determinant(m) * transposed({cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)});
}

template <class T>
BB_INLINE T smaller(T a, T b) {
  return a < b ? a : b;
}

template <class T>
BB_INLINE T larger(T a, T b) {
  return a > b ? a : b;
}

template <class To, class From>
BB_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#ifdef __NVCC__
  memcpy(&to, &from, sizeof to);  // nvcc makes longer code of the built-in
#else
  __builtin_memcpy(&to, &from, sizeof to);  // OpenMP's offload to AMD has no memcpy to call
#endif
  return to;
}

BB_INLINE double inverse_sqrt(double x) {
#ifdef BB_DEVICE_PASS
  return ::rsqrt(x);
#else
  return 1 / ::sqrt(x);
#endif
}

// Without the branches of a GPU's division, for x between 2^-126 and 2^126.
BB_INLINE double reciprocal(double x) {
#ifdef BB_DEVICE_PASS
  double guess = __fdividef(1, static_cast<float>(x));
  for (int step = 0; step < 2; ++step) guess += guess * (1 - x * guess);
  return guess;
#else
  return 1 / x;
#endif
}

// Brings values that a warp is about to read one by one into its nearest cache, a sector for each
// thread. A prefetch instruction does not have that effect, and a load that nothing depends on is
// dropped, hence the harmless pause. A CPU finds a stream of reads by itself, and on AMD's cards
// the gain is not measured.
template <class T>
BB_INLINE void warm_cache([[maybe_unused]] const T* values, [[maybe_unused]] std::uint32_t count) {
#ifdef __CUDA_ARCH__
  constexpr std::uint32_t kSector = 32;
  const auto* bytes = reinterpret_cast<const char*>(values);
#ifdef __CUDACC__
  const std::uint32_t lane = (threadIdx.x + threadIdx.y) % 32;  // Kokkos counts threads along y
#else
  const std::uint32_t lane = __nvvm_read_ptx_sreg_laneid();
#endif
  for (std::uint32_t at = lane * kSector; at < count * sizeof(T); at += 32 * kSector) {
    if (*reinterpret_cast<const unsigned*>(bytes + at) == 0x7FF12345)
      asm volatile("nanosleep.u32 0;");
  }
#endif
}

// A value that no kernel writes while this one runs, which a GPU may then keep in any cache.
BB_INLINE double read_only(const double* value) {
#if defined(BB_DEVICE_PASS) && (defined(__CUDACC__) || defined(__HIPCC__))
  return __ldg(value);
#elif defined(__NVPTX__)
  return __nvvm_ldg_d(value);
#else
  return *value;
#endif
}

// Good to two units in the last place, for a divisor between 2^-126 and 2^126.
BB_INLINE float quotient(float dividend, float divisor) {
#ifdef BB_DEVICE_PASS
  return __fdividef(dividend, divisor);
#else
  return dividend / divisor;
#endif
}

}  // namespace braggbench::ports
