# Writes the two sources that make the stand-in export all that the toolkit's runtime does.
# cmake -DNM=nm -DLIBRARY=libcudart.so -DHEADERS=include -DOUTPUT=folder -P generate_exports.cmake
cmake_minimum_required(VERSION 3.25)

execute_process(COMMAND ${NM} --dynamic --defined-only ${LIBRARY} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T _*cuda[A-Za-z0-9_]+" names "${symbols}")
list(TRANSFORM names REPLACE " T " "")
file(READ ${HEADERS}/cuda_runtime_api.h declarations)

# A name with _ptsz or _ptds is its plain namesake, for which stream 0 means the thread's own stream.
function(per_thread_function name plain result)
  if(plain STREQUAL "__cudaLaunchKernel") # only nvcc's own headers declare it
    set(parameters "cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t bytes, cudaStream_t stream")
  elseif(declarations MATCHES "CUDARTAPI ${plain}[(]([^;]*)[)];")
    string(REGEX REPLACE " *(__dv[(][^)]*[)]|= *[A-Za-z0-9]+)" "" parameters "${CMAKE_MATCH_1}")
  else()
    message(FATAL_ERROR "cuda_runtime_api.h doesn't declare ${plain}")
  endif()
  string(REGEX REPLACE "[^,]*[^A-Za-z0-9_,]([A-Za-z0-9_]+)[ \n]*," "\\1," arguments "${parameters},")
  string(REGEX REPLACE ",$" "" arguments "${arguments}")
  set(${result} "extern \"C\" cudaError_t ${plain}(${parameters});
extern \"C\" cudaError_t ${name}(${parameters}) {
  calling_thread().defaults_to_own_stream = true;
  const cudaError_t status = ${plain}(${arguments});
  calling_thread().defaults_to_own_stream = false;
  return status;
}
" PARENT_SCOPE)
endfunction()

set(refusals "#include \"check/runtime/exports.hpp\"\nusing namespace muster::check::runtime;\n")
set(forwards "#include \"check/runtime/call.hpp\"\n${refusals}")
foreach(name IN LISTS names)
  if(name MATCHES "^(.*)_pt(sz|ds)$")
    per_thread_function(${name} ${CMAKE_MATCH_1} definition)
    string(APPEND forwards "${definition}")
  else()
    # The linker drops a weak definition if there is a real one.
    string(APPEND refusals "extern \"C\" [[gnu::weak]] void ${name}() { refuse_call(\"${name}\"); }\n")
  endif()
endforeach()

file(STRINGS ${HEADERS}/driver_types.h errors REGEX "^ *cuda(Success|Error[A-Za-z0-9]+) *= *[0-9]+")
string(APPEND forwards "const char* muster::check::runtime::error_name(int code) {\n")
foreach(line IN LISTS errors)
  string(REGEX MATCH "cuda[A-Za-z0-9]+" name "${line}")
  string(APPEND forwards "  if (code == ${name}) return \"${name}\";\n")
endforeach()
string(APPEND forwards "  return nullptr;\n}\n")

file(WRITE ${OUTPUT}/refusals.cpp "${refusals}")
file(WRITE ${OUTPUT}/forwards.cpp "${forwards}")
