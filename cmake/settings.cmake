# Compiler settings shared by every target, and the `tidy` target that lints them.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

if(SLUICE_SANITIZE)
  # -Wno-tsan: Asio has fences, which TSan does not model. It also locks, which TSan does.
  add_compile_options(-fsanitize=${SLUICE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -O1 -g1 -Wno-tsan)
  add_compile_definitions(_GLIBCXX_ASSERTIONS SLUICE_SANITIZED)
  add_link_options(-fsanitize=${SLUICE_SANITIZE})
endif()

find_program(CLANG_TIDY clang-tidy-19)
add_custom_target(tidy)

# Gives `target` the project's include root and warnings, and adds its sources to `tidy`.
# A source is linted again only when its object file has been rebuilt.
function(sluice_target target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow)
  if(SLUICE_DEVELOPER AND NOT SLUICE_SANITIZE)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(NOT CLANG_TIDY)
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  set(stamps)
  foreach(source IN LISTS sources)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/${source}.o)
    add_custom_command(
      OUTPUT ${object}.tidy
      COMMAND ${CLANG_TIDY} --quiet -p ${PROJECT_BINARY_DIR} --extra-arg=-w
              ${CMAKE_CURRENT_SOURCE_DIR}/${source}
      COMMAND ${CMAKE_COMMAND} -E touch ${object}.tidy
      DEPENDS ${object} ${PROJECT_SOURCE_DIR}/.clang-tidy
      COMMENT "clang-tidy ${source}")
    list(APPEND stamps ${object}.tidy)
  endforeach()
  add_custom_target(tidy-${target} DEPENDS ${stamps})
  add_dependencies(tidy tidy-${target})
endfunction()
