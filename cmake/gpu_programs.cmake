# Builds the project's own HIP and CUDA programs with the warpfuzz-cc of this build tree.
#
#   warpfuzz_gpu_program(NAME ARCH gfx90a SOURCES a.hip b.cpp
#                        [FLAGS ...] [LINK ...] [DEPENDS ...] [EXCLUDE_FROM_ALL])
#
# makes the target NAME and the program ${CMAKE_CURRENT_BINARY_DIR}/NAME. Sources ending in .hip or
# .cu are built in the language of ARCH, others as host code. FLAGS go to every compile and to the
# link. LINK takes library targets, files and linker flags. A source with the same ARCH and FLAGS is
# compiled once for all the programs of a folder.
#
#   warpfuzz_gpu_test(NAME ARCH gfx90a COMMAND ...)
#
# is add_test. Without the CUDA toolkit, no program is built for an sm_ target and its tests are
# shown as skipped.

if(TARGET warpfuzz_cuda)
  set(WARPFUZZ_HAS_CUDA ON)
else()
  set(WARPFUZZ_HAS_CUDA OFF)
endif()

# Everything that warpfuzz-cc needs in order to compile.
set(WARPFUZZ_COMPILER_PARTS warpfuzz-cc warpfuzz_host_checks
    ${PROJECT_BINARY_DIR}/lib/warpfuzz/prelude/hip.hpp
    ${PROJECT_BINARY_DIR}/lib/warpfuzz/prelude/cuda.hpp)
foreach(library common amd nvidia checks)
  if(TARGET warpfuzz_${library}_bitcode)
    list(APPEND WARPFUZZ_COMPILER_PARTS ${PROJECT_BINARY_DIR}/lib/warpfuzz/${library}.bc)
  endif()
endforeach()

function(_warpfuzz_gpu_object source arch flags object_result target_result)
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  cmake_path(GET source STEM stem)
  string(MD5 key "${CMAKE_CURRENT_BINARY_DIR} ${source} ${arch} ${flags}")
  string(SUBSTRING ${key} 0 8 key)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${stem}-${arch}-${key}.o)
  set(target warpfuzz_object_${stem}_${key})
  set(${object_result} ${object} PARENT_SCOPE)
  set(${target_result} ${target} PARENT_SCOPE)
  if(TARGET ${target})
    return()
  endif()

  if(NOT source MATCHES "\\.(hip|cu)$")
    set(language c++)
  elseif(arch MATCHES "^sm_")
    set(language cuda)
  else()
    set(language hip)
  endif()
  add_custom_command(
    OUTPUT ${object}
    COMMAND warpfuzz-cc -x ${language} --offload-arch=${arch} -std=c++17 ${flags}
            -MD -MF ${object}.d -c ${source} -o ${object}
    DEPENDS ${source} ${WARPFUZZ_COMPILER_PARTS}
    DEPFILE ${object}.d
    COMMENT "Building ${stem} for ${arch}"
    VERBATIM)
  add_custom_target(${target} DEPENDS ${object})
endfunction()

function(warpfuzz_gpu_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg EXCLUDE_FROM_ALL ARCH "SOURCES;FLAGS;LINK;DEPENDS")
  if(arg_ARCH MATCHES "^sm_" AND NOT WARPFUZZ_HAS_CUDA)
    return()
  endif()
  foreach(source IN LISTS arg_SOURCES)
    _warpfuzz_gpu_object(${source} ${arg_ARCH} "${arg_FLAGS}" object object_target)
    list(APPEND objects ${object})
    list(APPEND object_targets ${object_target})
  endforeach()
  foreach(item IN LISTS arg_LINK)
    if(TARGET ${item})
      list(APPEND arg_DEPENDS ${item})
      set(item $<TARGET_LINKER_FILE:${item}>)
    endif()
    list(APPEND link ${item})
  endforeach()

  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  # Ninja would take a file and a target of one name for the same thing, so a stamp stands between.
  add_custom_command(
    OUTPUT ${program}.linked
    COMMAND warpfuzz-cc --offload-arch=${arg_ARCH} ${arg_FLAGS} ${objects} ${link} -o ${program}
    COMMAND ${CMAKE_COMMAND} -E touch ${program}.linked
    DEPENDS ${objects} ${arg_DEPENDS} ${WARPFUZZ_LINKED_PARTS}
    COMMENT "Linking ${name}"
    VERBATIM)
  if(NOT arg_EXCLUDE_FROM_ALL)
    set(all ALL)
  endif()
  add_custom_target(${name} ${all} DEPENDS ${program}.linked)
  if(object_targets)
    add_dependencies(${name} ${object_targets})
  endif()
endfunction()

function(warpfuzz_gpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" ARCH COMMAND)
  if(arg_ARCH MATCHES "^sm_" AND NOT WARPFUZZ_HAS_CUDA)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: no CUDA toolkit")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: no CUDA toolkit")
  else()
    add_test(NAME ${name} COMMAND ${arg_COMMAND})
  endif()
endfunction()
