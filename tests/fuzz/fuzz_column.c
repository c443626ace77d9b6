/* Text columns, plain or gzipped; and single numbers, against the C library. */
#include <math.h>

#include "formats/column.h"
#include "formats/decimal.h"
#include "fuzz_input.h"

static void check_number(char *text, ws_type type)
{
    decimal d;
    u64 bits, again;
    if (!decimal_read(&d, text))
        return;
    const bool fits = decimal_to_bits(&bits, &d, type);
    text[d.end - text] = '\0';
    if (type_is_float(type) && !strpbrk(text, "dD")) {
        const double wanted = type == WS_F32 ? strtof(text, NULL) : strtod(text, NULL);
        if (isnan(wanted))
            return;
        REQUIRE(fits == (d.is_special || !isinf(wanted)));
        array item;
        REQUIRE(array_create(&item, type, 1) && array_set_value(&item, 0, wanted));
        REQUIRE(!fits || bits == array_bits(&item, 0));
        array_free(&item);
    }
    if (!fits)
        return;
    char written[MAX_DECIMAL_BYTES];
    *decimal_write(written, bits, type) = '\0';
    REQUIRE(decimal_read(&d, written) && !*d.end && decimal_to_bits(&again, &d, type));
    REQUIRE(again == bits);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
    char *text = text_of(data, size);
    for (ws_type type = WS_U32; type <= WS_F64; type++)
        check_number(text, type);
    free(text);

    const ws_type type = (ws_type)(size % 12);
    input in;
    array values = {0};
    const bool ok =
        open_bytes(&in, "", data, size) && column_read(&values, &in, type <= WS_F64 ? &type : NULL);
    REQUIRE(ok != in.failed && values.count <= values.room);
    array_free(&values);
    input_close(&in);
    return 0;
}
