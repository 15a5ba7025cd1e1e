# Writes the files INPUT, one after another, as the C source OUTPUT, which defines the terminated string SYMBOL.
# It is a list of characters because C11 promises string literals of only 4095 bytes.

foreach(file IN LISTS INPUT)
    file(READ "${file}" more HEX)
    string(APPEND bytes "${more}")
endforeach()
string(REPEAT ".." 16 one_line)
string(REGEX REPLACE "(${one_line})" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," bytes "${bytes}")
file(WRITE "${OUTPUT}" "extern const char ${SYMBOL}[];\nconst char ${SYMBOL}[] = {\n${bytes}0};\n")
