# Finding what the build needs, and saying how to install what is missing.

# Stops, unless the variable named by `found` is true. The rest are the Debian packages that provide `what`.
function(muster_require found what)
  if(NOT ${found})
    list(JOIN ARGN " " packages)
    message(FATAL_ERROR "muster needs ${what}, which was not found. On Debian or Ubuntu, install it with:\n"
                        "  sudo apt-get install ${packages}\n")
  endif()
endfunction()

# find_package, as in muster_find_package(libfmt-dev fmt 9).
macro(muster_find_package debian_package name)
  find_package(${name} ${ARGN} QUIET)
  muster_require(${name}_FOUND ${name} ${debian_package})
endmacro()
