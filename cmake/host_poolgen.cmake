# Makes poolgen::poolgen where this build's own poolgen is not wanted, or would not run here.
set(POOLGEN_HOST_CMAKE_ARGS "" CACHE STRING "More arguments to configure the host's poolgen with")

_poolgen_import_installed(${PROJECT_VERSION})
if(TARGET poolgen::poolgen)
  get_target_property(path poolgen::poolgen IMPORTED_LOCATION)
  message(STATUS "Generating with ${path}")
  return()
endif()

message(STATUS "Generating with a poolgen that will be built for this machine")
set(host_folder "${PROJECT_BINARY_DIR}/host")

# Cross toolchains' SDKs put these in the environment, where the host's build would see them.
set(cross_environment
    CC CFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH LIBRARY_PATH SDKROOT CMAKE_TOOLCHAIN_FILE
    CMAKE_PREFIX_PATH CMAKE_INCLUDE_PATH CMAKE_LIBRARY_PATH LUA_DIR
    PKG_CONFIG_PATH PKG_CONFIG_LIBDIR PKG_CONFIG_SYSROOT_DIR)
list(TRANSFORM cross_environment PREPEND --unset=)
set(host_cmake "${CMAKE_COMMAND}" -E env ${cross_environment} "${CMAKE_COMMAND}")

include(ExternalProject)
ExternalProject_Add(poolgen_host
  SOURCE_DIR "${PROJECT_SOURCE_DIR}"
  BINARY_DIR "${host_folder}"
  CONFIGURE_COMMAND
    ${host_cmake} -S <SOURCE_DIR> -B <BINARY_DIR> -G "${CMAKE_GENERATOR}"
    "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" -DPOOLGEN_TESTS=OFF -DPOOLGEN_INSTALL=OFF
    ${POOLGEN_HOST_CMAKE_ARGS}
  BUILD_COMMAND ${host_cmake} --build <BINARY_DIR> --target poolgen --config Release
  BUILD_ALWAYS ON # Its own build knows whether a source has changed.
  BUILD_BYPRODUCTS "${host_folder}/poolgen"
  INSTALL_COMMAND ""
  EXCLUDE_FROM_ALL ON)
_poolgen_import("${host_folder}/poolgen")
add_dependencies(poolgen::poolgen poolgen_host)
