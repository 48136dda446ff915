// Formats that hold numbers, but not as a tensor's values in their order.
#include "arrays.h"

#define HEX "[0-9a-f]"
#define TO_BINARY "convert it with objcopy -O binary -I "

bool refuse_other_formats(const char *text, fault *found)
{
    static const struct {
        const char *pattern;
        const char *cause;
    } formats[] = {
        {"^ *:" HEX "{10,} *$", "is Intel HEX: " TO_BINARY "ihex FILE out.bin"},
        {"^ *S[0-9]" HEX "{8,} *$", "is a Motorola S-record: " TO_BINARY "srec FILE out.bin"},
        {"^ *(data_radix *=|content[ \n]+begin)",
         "is a memory initialization file (.mif), with addresses and a radix: convert it with "
         "srec_cat FILE -mif -o out.bin -binary"},
        {"^ *(memory_initialization_)?radix *= *[2-9] *;",
         "gives a radix other than 10 or 16: write the values in one of those"},
        {"^ *0" HEX "{3,}: |^0" HEX "{5,6}[ \t]+-?" HEX "|^0" HEX "{3,}[ \t]+" HEX "{2}( |$)|^0" HEX
         "{7}[ \t]+" HEX "{4}( |$)",
         "starts with an offset, as the lines of od, hexdump and xxd do: give the binary file (xxd "
         "-r makes it of xxd's), or print it with od -An -v -td1"},
        {"^( +-?" HEX "+)+\n\\*$", "repeats, as the * of od below it says: print it with od -v"},
        {"^ *columns [0-9]+ (through|and) [0-9]+:? *$|^ *[0-9.]+e[-+][0-9]+ \\* "
         "*$|^[a-z0-9_]*\\(:,:,",
         "is part of MATLAB's display, which splits a matrix or takes a factor out of it: save it "
         "with writematrix, or print mat2str of it"},
    };
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++) {
        const char *at = find_once(formats[i].pattern, text);
        if (at != NULL) {
            return FAULT(found, at, "this line %s", formats[i].cause);
        }
    }
    return true;
}

bool states_radix_16(const char *text)
{
    return find_once("^ *(memory_initialization_)?radix *= *16 *;", text) != NULL;
}

const char *hint_of_hex(const char *text, const char *path)
{
    if (find_once("\\.(v?mem[hb]?|vmh)$", path) != NULL) {
        return text;
    }
    return find_once("(^|[^a-z.])hex(adecimal|dump)?([^a-z]|$)|(read|write)mem[hb]|radix *= *[hb]|"
                     "^v2\\.0 raw|^// 0x0{8}$",
                     text);
}
