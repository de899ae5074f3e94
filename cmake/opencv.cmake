# Links a target to OpenCV modules, as in muster_link_opencv(tool core imgproc).
# Debian ships OpenCV's own CMake package only with all of its modules, so this finds each by itself.
function(muster_link_opencv target)
  find_path(MUSTER_OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 opencv5)
  muster_require(MUSTER_OPENCV_INCLUDE_DIR OpenCV libopencv-core-dev)
  target_include_directories(${target} SYSTEM PUBLIC ${MUSTER_OPENCV_INCLUDE_DIR})
  foreach(module IN LISTS ARGN)
    find_library(MUSTER_OPENCV_${module}_LIBRARY opencv_${module})
    muster_require(MUSTER_OPENCV_${module}_LIBRARY "OpenCV's ${module}" libopencv-${module}-dev)
    target_link_libraries(${target} PUBLIC ${MUSTER_OPENCV_${module}_LIBRARY})
  endforeach()
endfunction()
