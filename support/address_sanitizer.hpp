// BRAGGBENCH_ASAN is 1 in a build with AddressSanitizer, which GCC and Clang announce differently.
#pragma once

#ifdef __SANITIZE_ADDRESS__
#define BRAGGBENCH_ASAN 1
#elif defined(__has_feature)
#define BRAGGBENCH_ASAN __has_feature(address_sanitizer)
#else
#define BRAGGBENCH_ASAN 0
#endif
