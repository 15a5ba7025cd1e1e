/* lz_einsum: from NumPy's subscripts to a network. */
#include "jit/base/numbers.h"
#include "jit/ops/axes.h"
#include "jit/ops/network.h"
#include "lazuli/products.h"

#include <inttypes.h>
#include <string.h>

/* A letter's label is its place here, which is the order of an implicit result. The axes under an
 * ellipsis have the last labels of all, so that they line up from the right. */
static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

enum {
    LETTER_COUNT = sizeof letters - 1
};

/* The subscripts of one array. */
typedef struct term {
    label_list named;
    int ellipsis; /* the letters before it, or -1 */
} term;

/* Reads up to a comma, an arrow or the end. */
static bool term_read(call *c, const char **at, term *found)
{
    *found = (term){.ellipsis = -1};
    for (; **at && **at != ',' && strncmp(*at, "->", 2) != 0; ++*at) {
        const char *letter = strchr(letters, **at);
        if (letter) {
            if (!rank_check(c, found->named.count + 1))
                return false;
            found->named.items[found->named.count++] = (uint8_t)(letter - letters);
        } else if (strncmp(*at, "...", 3) == 0 && found->ellipsis < 0) {
            found->ellipsis = found->named.count;
            *at += 2;
        } else if (**at != ' ') {
            return call_fail(c, LZ_ERROR_ARGUMENT,
                             "the subscripts go wrong at '%.8s': each array has letters, and at "
                             "most one '...'",
                             *at);
        }
    }
    return true;
}

/* With `width` axes under the ellipsis. */
static label_list labels_of(const term *given, int width)
{
    label_list all = {0};
    for (int i = 0; i <= given->named.count; i++) {
        for (int k = width; k > 0 && i == given->ellipsis; k--)
            all.items[all.count++] = (uint8_t)(NETWORK_MAX_LABELS - k);
        if (i < given->named.count)
            all.items[all.count++] = given->named.items[i];
    }
    return all;
}

typedef struct reader {
    network net;
    int uses[NETWORK_MAX_LABELS];
    int width; /* the most axes under an ellipsis */
} reader;

/* Extents of 1 broadcast, but not along a diagonal. */
static bool extent_note(call *c, reader *r, const factor *f, int axis)
{
    int label = f->labels.items[axis];
    int64_t own = f->value->shape.extents[axis],
            known = r->uses[label]++ ? r->net.extents[label] : 1;
    bool fits = own == known || own == 1 || known == 1;
    r->net.extents[label] = own == 1 ? known : own;
    for (int other = 0; other < axis && fits; other++) {
        known = f->value->shape.extents[other];
        fits = f->labels.items[other] != label || known == own;
    }
    return fits ||
           call_fail(c, LZ_ERROR_SHAPE,
                     "'%.*s' has the extents %" PRId64 " and, in operand %d, %" PRId64,
                     label < LETTER_COUNT ? 1 : 3, label < LETTER_COUNT ? letters + label : "...",
                     known, r->net.count, own);
}

static bool operand_read(call *c, reader *r, const char **at, node *value)
{
    term given;
    if (!value || !term_read(c, at, &given))
        return false;
    int width = value->shape.rank - given.named.count;
    if (width < 0 || (width > 0 && given.ellipsis < 0))
        return call_fail(c, LZ_ERROR_SHAPE, "operand %d has the shape %s, and %d subscripts",
                         r->net.count, shape_spell(value->shape).text, given.named.count);
    factor f = {value, labels_of(&given, width)};
    for (int axis = 0; axis < f.labels.count; axis++)
        if (!extent_note(c, r, &f, axis))
            return false;
    r->width = (int)greatest(r->width, width);
    r->net.factors[r->net.count++] = f;
    return true;
}

/* The ellipsis, and then the letters that are there once. */
static bool result_infer(call *c, const reader *r, term *result)
{
    *result = (term){.ellipsis = 0};
    for (int label = 0; label < LETTER_COUNT; label++)
        if (r->uses[label] == 1 && rank_check(c, result->named.count + 1))
            result->named.items[result->named.count++] = (uint8_t)label;
    return !c->failure;
}

static bool result_read(call *c, const reader *r, const char *at, term *result)
{
    if (!term_read(c, &at, result))
        return false;
    if (*at)
        return call_fail(c, LZ_ERROR_ARGUMENT, "there can be only one result");
    if (r->width > 0 && result->ellipsis < 0)
        return call_fail(c, LZ_ERROR_SHAPE,
                         "the result needs '...' for the axes that it stands for");
    const uint8_t *named = result->named.items;
    for (int i = 0; i < result->named.count; i++)
        if (r->uses[named[i]] == 0 || memchr(named, named[i], (size_t)i))
            return call_fail(c, LZ_ERROR_ARGUMENT, "the result's '%c' is %s", letters[named[i]],
                             r->uses[named[i]] == 0 ? "in no operand" : "there twice");
    return true;
}

static bool operands_count(call *c, const char *at, size_t count)
{
    size_t listed = 1;
    for (; *at && strncmp(at, "->", 2) != 0; at++)
        listed += *at == ',';
    if (count > NETWORK_MAX_FACTORS)
        return call_fail(c, LZ_ERROR_LIMIT, "it takes at most %d arrays", NETWORK_MAX_FACTORS);
    return listed == count ||
           call_fail(c, LZ_ERROR_ARGUMENT, "the subscripts are for %zu arrays, and there %s %zu",
                     listed, count == 1 ? "is" : "are", count);
}

static node *node_einsum(call *c, const char *at, size_t count, const lz_array *arrays)
{
    reader r = {0};
    if (!operands_count(c, at, count))
        return NULL;
    for (size_t i = 0; i < count; i++, at += *at == ',')
        if (!operand_read(c, &r, &at, call_node(c, arrays[i])))
            return NULL;
    term result;
    if (!(*at ? result_read(c, &r, at + 2, &result) : result_infer(c, &r, &result)) ||
        !rank_check(c, result.named.count + r.width))
        return NULL;
    r.net.result = labels_of(&result, r.width);
    return node_network(c, &r.net);
}

lz_array lz_einsum_at(lz_site site, const char *subscripts, size_t count, const lz_array *arrays)
{
    call c;
    if (count == 0 || !arrays) {
        call_begin_among(&c, site, "einsum", 0, NULL);
        return call_finish(&c, call_fail(&c, LZ_ERROR_ARGUMENT, "it needs at least one array"));
    }
    if (call_begin_on(&c, site, "einsum", arrays[0]) && !subscripts)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the subscripts are NULL");
    return call_finish(&c, c.failure || !subscripts ? NULL
                                                    : node_einsum(&c, subscripts, count, arrays));
}
