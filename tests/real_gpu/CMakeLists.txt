# The back end for real GPUs, as far as it can be tested without one.

warpfuzz_gpu_program(real_gpu_over_virtual ARCH gfx90a
  SOURCES properties.hip ${PROJECT_SOURCE_DIR}/src/engine/real/runtime.hip
  FLAGS -std=c++20 -O0 -ffp-contract=off -I${PROJECT_SOURCE_DIR}/src)
add_test(NAME real_gpu.verdicts COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/verdicts.sh
                                        ${CMAKE_CURRENT_BINARY_DIR}/real_gpu_over_virtual)

foreach(arch gfx90a sm_90)
  warpfuzz_gpu_test(real_gpu.emit.${arch} ARCH ${arch}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/emit.sh ${PROJECT_BINARY_DIR}/bin/warpfuzz ${arch})
endforeach()
