# All that uses CLI11. It is slow to compile, and a unity build then compiles it once.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(braggbench_options OBJECT ${sources})
target_link_libraries(braggbench_options PRIVATE braggbench_reports CLI11::CLI11)
target_compile_definitions(braggbench_options PRIVATE "BRAGGBENCH_VERSION=\"${PROJECT_VERSION}\"")
# It runs once, but the whole program gets its copies of the standard templates, so not -O0.
target_compile_options(braggbench_options PRIVATE -O1)
