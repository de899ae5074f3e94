# tools/fuzz-parsers links the harnesses with libFuzzer. Here they only replay their seeds, so that they keep working.
#
# The seeds in seeds/fat_binary come from `nvcc -fatbin --compress-mode MODE` on
#   __global__ void count(int* total) { atomicAdd(total, 1); }
# with PTX for compute_75 and compute_90a or, for machine_code.fatbin, with only sm_90.
set(seeds ${CMAKE_CURRENT_SOURCE_DIR}/seeds)
target_compile_definitions(muster-check-tests PRIVATE MUSTER_FUZZ_SEEDS="${seeds}")

add_library(muster-check-replay OBJECT replay.cpp)
muster_warnings(muster-check-replay)
target_link_libraries(muster-check-replay PUBLIC muster-check-ptx)

foreach(parser ptx fat_binary)
  add_executable(muster-check-replay-${parser} ${parser}_fuzzer.cpp)
  muster_warnings(muster-check-replay-${parser})
  target_link_libraries(muster-check-replay-${parser} PRIVATE muster-check-replay)
  file(GLOB inputs CONFIGURE_DEPENDS ${seeds}/${parser}/*)
  add_test(NAME check.fuzz.${parser} COMMAND muster-check-replay-${parser} ${inputs})
endforeach()
