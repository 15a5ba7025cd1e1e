# Embeds the prelude's files INPUT, less what only their readers need: docstrings, the comments
# in bodies, and most of the indentation.

foreach(file IN LISTS INPUT)
    file(READ "${file}" more)
    string(APPEND text "${more}")
endforeach()
string(REGEX REPLACE " +\"\"\"[^\"]*\"\"\"\n" "" text "${text}")
string(REGEX REPLACE " +# [^\n]*" "" text "${text}")
string(REPLACE "    " " " text "${text}")
set(INPUT "${OUTPUT}.lz")
file(WRITE "${INPUT}" "${text}")
include("${CMAKE_CURRENT_LIST_DIR}/embed.cmake")
