function(add_checked_program name source architectures runtime)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES
    CUDA_ARCHITECTURES "${architectures}" CUDA_RUNTIME_LIBRARY ${runtime} CUDA_STANDARD 20
    RUNTIME_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}>)
endfunction()

add_checked_program(check-steps steps.cu 80-virtual Static)
add_checked_program(check-without-lines bare.cu 90-virtual Shared)
add_checked_program(check-without-ptx bare.cu 90-real Shared)
add_checked_program(check-static bare.cu 90-virtual Static)

# This is also what gives the program the shared runtime and its lines.
muster_add_check_test(NAME check.command.cmake_function TARGET check-steps OPTIONS --schedules 3 ARGS clean clean)
# As a plain -g would give.
target_compile_options(check-steps PRIVATE -Xcompiler=-gdwarf-5)

include(pytest)
muster_add_pytests(check.command
  MUSTER_CHECK_BIN=$<TARGET_FILE:muster-check>
  MUSTER_CHECK_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}
  MUSTER_CHECK_CUDA_LIBRARIES=${CUDAToolkit_LIBRARY_DIR}
  NVCC=${CMAKE_CUDA_COMPILER}
  CXX=${CMAKE_CXX_COMPILER})
