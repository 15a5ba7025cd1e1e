# Writes the file INPUT as the C source OUTPUT, which defines the terminated string SYMBOL.
# It is a list of characters because C11 promises string literals of only 4095 bytes.

file(READ "${INPUT}" bytes HEX)
string(REPEAT ".." 16 one_line)
string(REGEX REPLACE "(${one_line})" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," bytes "${bytes}")
file(WRITE "${OUTPUT}" "extern const char ${SYMBOL}[];\nconst char ${SYMBOL}[] = {\n${bytes}0};\n")
