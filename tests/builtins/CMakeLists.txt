# The device functions of both vendors, and inline assembly.

warpfuzz_unit_tests(builtins_tests warpfuzz_gpu)

# Builds `source` for `arch`. The program passes by printing "passed".
function(builtins_program source arch)
  cmake_path(GET source STEM name)
  warpfuzz_gpu_program(builtins_${name}_${arch} ARCH ${arch} SOURCES ${source})
  builtins_run(${name} ${arch} "" 0 "passed$")
endfunction()

# Runs that program with `argument`, expecting an exit status and a pattern in its output.
function(builtins_run name arch argument status pattern)
  string(JOIN . test builtins ${name} ${arch} ${argument})
  warpfuzz_gpu_test(${test} ARCH ${arch}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/expect ${status} ${pattern}
            ${CMAKE_CURRENT_BINARY_DIR}/builtins_${name}_${arch} ${argument})
endfunction()

foreach(arch gfx90a sm_80)
  builtins_program(c_library.cu ${arch})
  builtins_run(c_library ${arch} assert 1 "threadIdx.x < limit.*device-assert [^ ]*c_library.cu")
  builtins_run(c_library ${arch} heap 1 "device-buffer-overflow [^ ]*c_library.cu")
  builtins_run(c_library ${arch} memcpy 1 "local-buffer-overflow [^ ]*c_library.cu")
  builtins_run(c_library ${arch} async 0 "passed$")
endforeach()

builtins_program(amd_assembly.hip gfx942)
builtins_program(amd_assembly.hip gfx1100)
builtins_program(amd_lanes.hip gfx90a)
builtins_program(amd_lanes.hip gfx1030)
builtins_program(amd_scalars.hip gfx90a)
builtins_run(amd_scalars gfx90a unknown 2 "unsupported.*s_sendmsg 1.*amd_scalars.hip:[0-9]+")

builtins_program(nvidia_assembly.cu sm_80)
builtins_run(nvidia_assembly sm_80 shared 1 "shared-buffer-overflow [^ ]*nvidia_assembly.cu")
builtins_run(nvidia_assembly sm_80 copy 1 "device-buffer-overflow [^ ]*nvidia_assembly.cu")
builtins_run(nvidia_assembly sm_80 lane 1 "uninitialized-read [^ ]*nvidia_assembly.cu")
builtins_run(nvidia_assembly sm_80 1 2 "unsupported.*frobnicate.b32.*nvidia_assembly.cu:[0-9]+")
builtins_run(nvidia_assembly sm_80 2 2 "unsupported.*add.sideways.u32.*nvidia_assembly.cu:[0-9]+")
builtins_run(nvidia_assembly sm_80 3 2 "unsupported.*the modifier .sideways")
builtins_run(nvidia_assembly sm_80 4 2 "unsupported.*mov.u32 .0, 1 1")
builtins_program(nvidia_libraries.cu sm_90)
builtins_program(cub.cu sm_90)
builtins_program(thrust.cu sm_80)

foreach(arch gfx90a sm_90)
  warpfuzz_gpu_program(fidelity_${arch} ARCH ${arch} SOURCES fidelity/fidelity.cu)
  warpfuzz_gpu_test(builtins.fidelity.${arch} ARCH ${arch}
    COMMAND ${CMAKE_CURRENT_BINARY_DIR}/fidelity_${arch} compare
            ${CMAKE_CURRENT_SOURCE_DIR}/fidelity/recording.txt)
endforeach()

warpfuzz_gpu_program(fidelity_calls ARCH sm_90 SOURCES fidelity/calls.cu FLAGS -O0)
warpfuzz_gpu_test(builtins.fidelity.calls ARCH sm_90
  COMMAND sh -c "WARPFUZZ_OPTIONS=invalid-launch=0 \"$0\" | diff \"$1\" -"
          ${CMAKE_CURRENT_BINARY_DIR}/fidelity_calls ${CMAKE_CURRENT_SOURCE_DIR}/fidelity/calls.txt)

warpfuzz_gpu_program(fidelity_tensor_copies ARCH sm_90a SOURCES fidelity/tensor_copies.cu FLAGS -O0)
warpfuzz_gpu_test(builtins.fidelity.tensor_copies ARCH sm_90a
  COMMAND sh -c "\"$0\" | diff \"$1\" -" ${CMAKE_CURRENT_BINARY_DIR}/fidelity_tensor_copies
          ${CMAKE_CURRENT_SOURCE_DIR}/fidelity/tensor_copies.txt)
