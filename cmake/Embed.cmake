# lensref_embed(TARGET FUNCTION file...)
# Defines `std::span<const lensref::EmbeddedFile> lensref::FUNCTION()` in TARGET (see
# base/embedded.h). Each file is named by its path from the current folder.

if(CMAKE_SCRIPT_MODE_FILE)
  set(arrays "")
  set(entries "")
  set(index 0)
  foreach(file ${FILES})
    file(READ ${file} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    file(RELATIVE_PATH name ${ROOT} ${file})
    string(APPEND arrays "const unsigned char k${index}[] = {${bytes}0};\n")
    string(APPEND entries
      "{\"${name}\", {reinterpret_cast<const char*>(k${index}), sizeof(k${index}) - 1}},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  file(WRITE ${OUTPUT} "#include \"base/embedded.h\"\nnamespace lensref {\nnamespace {\n${arrays}}\n"
    "std::span<const EmbeddedFile> ${FUNCTION}() {\n"
    "static const EmbeddedFile kFiles[] = {\n${entries}};\nreturn kFiles;\n}\n}\n")
  return()
endif()

function(lensref_embed target function)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  add_custom_command(OUTPUT ${output} DEPENDS ${ARGN} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function}
      -DROOT=${CMAKE_CURRENT_SOURCE_DIR} "-DFILES=${ARGN}" -P ${script})
  target_sources(${target} PRIVATE ${output})
endfunction()
