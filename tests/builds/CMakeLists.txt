# An ordinary GPU library, built with warpfuzz-cc through each kind of build system.
foreach(style make_hip make_cuda relocatable_hip relocatable_cuda hip_language hip_package cuda_language)
  set(arch gfx90a)
  if(style MATCHES cuda)
    set(arch sm_80)
  endif()
  warpfuzz_gpu_test(builds.${style} ARCH ${arch}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build_project.sh ${PROJECT_BINARY_DIR} ${style})
endforeach()
