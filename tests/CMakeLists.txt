muster_find_package(libgtest-dev GTest)
muster_find_package(librapidcheck-dev rapidcheck)
muster_find_package(libhwy-dev hwy)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS
  main.cpp support/*.cpp reference/*.cpp conformance/*.cpp core/*.cpp operations/*.cpp quality/*.cpp
  hardware/*.cpp)
# These run the user's code on either back end, so without CUDA they are plain C++.
file(GLOB either_sources CONFIGURE_DEPENDS conformance/*.cu operations/*.cu)
if(MUSTER_HAS_CUDA)
  file(GLOB gpu_sources CONFIGURE_DEPENDS support/*.cu gpu/*.cu hardware/*.cu)
else()
  set_source_files_properties(${either_sources} PROPERTIES LANGUAGE CXX)
  list(FILTER sources EXCLUDE REGEX "no_round_trip_test")
endif()

set(skip_status 77)
add_executable(muster-tests ${sources} ${either_sources} ${gpu_sources})
muster_warnings(muster-tests)
muster_link_opencv(muster-tests core imgproc features2d)
target_include_directories(muster-tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
set_source_files_properties(operations/spacing_test.cu gpu/corner_root_test.cu
  PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(muster-tests PRIVATE muster::muster muster-samples GTest::gtest rapidcheck hwy::hwy Threads::Threads)
target_compile_definitions(muster-tests PRIVATE
  MUSTER_TEST_HAS_CUDA=$<BOOL:${MUSTER_HAS_CUDA}>
  MUSTER_TEST_SKIP_STATUS=${skip_status})
# Test bodies take longer to optimise than to run. The references and the rest are the other way round.
list(FILTER sources INCLUDE REGEX "_test[.]cpp$")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)

# A process for each test would spend most of its time starting CUDA, so CTest runs them in groups.
function(add_test_group name filter)
  add_test(NAME library.${name} COMMAND muster-tests --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(library.${name} PROPERTIES SKIP_RETURN_CODE ${skip_status} TIMEOUT 1800)
endfunction()
add_test_group(cpu "-*Cuda*:Huge.*")
add_test_group(cuda "*Cuda*:-Huge.*")
add_test_group(huge "Huge.*")

# The CPU's tests again, on each instruction set that the machine has.
foreach(shard RANGE 1)
  add_test(NAME library.every_target.${shard} CONFIGURATIONS full
    COMMAND muster-tests --gtest_brief=1 --gtest_filter=-*Cuda*:Huge.*:InstructionSets.*)
  set_tests_properties(library.every_target.${shard} PROPERTIES TIMEOUT 3600
    ENVIRONMENT "MUSTER_TEST_EVERY_TARGET=1;GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
endforeach()

# The GPU tests with no GPU: the Hopper code in ascending order, and the portable code in descending. The full run
# swaps the orders. Few multiprocessors make looping kernels loop, even on small images.
if(TARGET muster::check)
  set(options --schedules 1 --multiprocessors 4 --warnings-as-errors --time-limit 1800)
  set(properties ENVIRONMENT MUSTER_TEST_REQUIRE_GPU=1 TIMEOUT 1900 COST 100)
  set(small_tests --gtest_brief=1 --gtest_filter=*Cuda*:-*Large*:Huge.*)
  set(architectures 90 75)
  set(seeds 0 1)
  foreach(architecture seed IN ZIP_LISTS architectures seeds)
    set(group library.checked.compute_${architecture})
    muster_add_check_test(NAME ${group} TARGET muster-tests
      OPTIONS ${options} --arch ${architecture} --seed ${seed} ARGS ${small_tests})
    set_tests_properties(${group} PROPERTIES ${properties})

    math(EXPR other_seed "1 - ${seed}")
    add_test(NAME ${group}.other_order CONFIGURATIONS full
      COMMAND muster::check ${options} --arch ${architecture} --seed ${other_seed}
              -- $<TARGET_FILE:muster-tests> ${small_tests})
    add_test(NAME ${group}.large CONFIGURATIONS full
      COMMAND muster::check ${options} --arch ${architecture} --seed ${architecture}
              -- $<TARGET_FILE:muster-tests> --gtest_brief=1 --gtest_filter=*Cuda*:-*LargeNumberOfFrames*:Huge.*)
    set_tests_properties(${group}.other_order ${group}.large PROPERTIES ${properties} LABELS full)
  endforeach()
endif()

# Each .hpp compiles by itself with the host's compiler. -H lists what it includes, which must be nothing of CUDA's.
file(GLOB_RECURSE plain_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)
add_test(NAME library.headers COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -H
  -I ${PROJECT_SOURCE_DIR}/include -isystem ${MUSTER_OPENCV_INCLUDE_DIR} -x c++ ${plain_headers})
set_tests_properties(library.headers PROPERTIES FAIL_REGULAR_EXPRESSION "cuda_runtime|driver_types|/cuda/std/")

if(MUSTER_HAS_CUDA)
  foreach(case RANGE 1 6)
    add_test(NAME library.wrong_side_${case} COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 -ptx -DCASE=${case}
      -I ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/refused/wrong_side.cu -o wrong_side_${case}.ptx)
    set_tests_properties(library.wrong_side_${case} PROPERTIES PASS_REGULAR_EXPRESSION "error: calling a __host__ function")
  endforeach()
  # A row sweep takes three functions, and each is refused.
  string(REPEAT "error: calling a __host__ function.*" 3 all_three)
  set_tests_properties(library.wrong_side_4 library.wrong_side_5 PROPERTIES PASS_REGULAR_EXPRESSION ${all_three})
  string(REPEAT "failed with .the running value is too narrow.*" 3 all_narrow)
  set_tests_properties(library.wrong_side_6 PROPERTIES PASS_REGULAR_EXPRESSION ${all_narrow})
endif()

if(MUSTER_BUILD_CLI)
  add_subdirectory(cli)
endif()
if(MUSTER_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(MUSTER_BUILD_CHECK)
  add_subdirectory(check)
endif()
