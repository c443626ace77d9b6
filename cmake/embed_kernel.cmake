# Turns a .cl file into a C string, with its #includes written out, each once,
# whatever #if they stand under.
#   cmake -DROOT=src -DKERNEL=hashes/x.cl -DOUTPUT=x.c -P embed_kernel.cmake

function(expand path result)
  get_property(seen GLOBAL PROPERTY "seen_${path}")
  set(${result} "" PARENT_SCOPE)
  if(seen)
    return()
  endif()
  set_property(GLOBAL PROPERTY "seen_${path}" TRUE)

  file(READ "${ROOT}/${path}" rest)
  set(text "#line 1 \"${path}\"\n")
  set(line 1)
  while(rest MATCHES "#include \"([^\"]+)\"\n")
    set(included "${CMAKE_MATCH_1}")
    string(LENGTH "${CMAKE_MATCH_0}" length)
    string(FIND "${rest}" "${CMAKE_MATCH_0}" at)
    string(SUBSTRING "${rest}" 0 ${at} before)
    math(EXPR at "${at} + ${length}")
    string(SUBSTRING "${rest}" ${at} -1 rest)

    string(REGEX REPLACE "[^\n]" "" newlines "${before}")
    string(LENGTH "${newlines}" count)
    math(EXPR line "${line} + ${count} + 1")
    expand("${included}" inner)
    string(APPEND text "${before}${inner}#line ${line} \"${path}\"\n")
  endwhile()
  set(${result} "${text}${rest}" PARENT_SCOPE)
endfunction()

expand("${KERNEL}" text)
file(WRITE "${OUTPUT}.text" "${text}")
file(READ "${OUTPUT}.text" hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
get_filename_component(name "${KERNEL}" NAME_WE)
file(WRITE "${OUTPUT}" "extern const char ws_cl_${name}[];\nconst char ws_cl_${name}[] = {${bytes}0};\n")
