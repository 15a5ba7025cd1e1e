/* The schedules of generated kernels: what is chosen, what the verifier refuses, and the rivals. */
#include "jit/ir/tuning.h"
#include "jit/plan/verify.h"
#include "tests/helpers/support_ir.h"

static plan *plan_for(const char *source, ir_target target, tuning *t)
{
    error *failure = NULL;
    const ir_function *f = function_read(source);
    target.tuning = t;
    plan *made = plan_create(f, &target, &failure);
    ir_release(f);
    assert_non_null(made);
    return made;
}

static void assert_schedule(const char *source, ir_target target, const char *expected)
{
    plan *made = plan_for(source, target, NULL);
    text words = {0};
    schedule_print(&words, &made->steps.items[0].description->schedule);
    assert_string_equal(text_string(&words), expected);
    text_free(&words);
    plan_destroy(made);
}

static const char softmax[] = "x: float32[4096, 768]; e = exp(x); e / sum(e, axis=1)[:, None]",
                  transpose[] = "x: float32[1000, 1000]; -x.T",
                  columns[] = "x: float32[1000, 9000]; sum(x, axis=0)",
                  rows[] = "x: float32[2000, 20000]; sum(x, axis=1)";

TEST(each_form_has_its_own_choices)
{
    assert_schedule(softmax, gpu_target,
                    "groups of 256; walk rows; teams of 64; vectorise loop 1 by 4; "
                    "unroll loop 1 by 3; keep loop 1 resident");
    assert_schedule(softmax, cpu_target,
                    "walk rows; stream large arrays; vectorise loop 1 by 8; keep loop 1 resident; "
                    "sum loop 1 in 4 levels");
    assert_schedule(transpose, gpu_target,
                    "groups of 256; vectorise outer by 4; transpose tiles of 32 x 128; stage v4");
    assert_schedule(columns, cpu_target,
                    "vectorise outer by 8; strips of 64 vectors; stream large arrays; "
                    "sum loop 1 in 4 levels");
}

static void assert_refused(const char *source, ir_target target, choice added, const char *words)
{
    plan *made = plan_for(source, target, NULL);
    kernel *k = made->steps.items[0].description;
    assert_null(kernel_verify(k, target.limits));
    schedule_set(&k->schedule, added);
    error *failure = kernel_verify(k, target.limits);
    assert_non_null(failure);
    assert_non_null(strstr(error_message(failure), words));
    error_release(failure);
    plan_destroy(made);
}

TEST(the_verifier_names_an_illegal_choice)
{
    assert_refused(rows, gpu_target, (choice){CHOICE_KEEP, .on = ON_SPACE + 1},
                   "'keep loop 1 resident' is not legal");
    assert_refused(rows, cpu_target, (choice){CHOICE_LINK, .on = ON_SPACE}, "'link groups' is");
    assert_refused(rows, gpu_target, (choice){CHOICE_GROUP, .on = ON_SPACE, .amounts = {512}},
                   "'groups of 512' is");
    assert_refused(columns, cpu_target,
                   (choice){CHOICE_VECTORISE, .on = ON_SPACE + 1, .amounts = {8}},
                   "'vectorise loop 1 by 8' is");
    assert_refused(transpose, cpu_target, (choice){CHOICE_STAGE, .on = ON_LOAD}, "'stage v0' is");
}

static void assert_sums_keep_order(const kernel *a, const kernel *b)
{
    static const choice_kind ordering[] = {CHOICE_VECTORISE, CHOICE_SPLIT, CHOICE_ROWS,
                                           CHOICE_TEAM,      CHOICE_LINK,  CHOICE_CASCADE};
    for (int space = 0; space < a->space_count; space++) {
        for (size_t i = 0; i < COUNT_OF(ordering); i++) {
            const choice *own = kernel_choice(a, ordering[i], space),
                         *other = kernel_choice(b, ordering[i], space);
            assert_true(own && other ? memcmp(own, other, sizeof *own) == 0 : own == other);
        }
    }
}

static void assert_rivals_are_sound(const char *source, ir_target target)
{
    text offers = {0}, line = {0};
    plan *standard = plan_for(source, target, &(tuning){.winners = "", .offers = &offers});
    assert_true(offers.length > 0);
    for (const char *next = text_string(&offers); *next; next += line.length) {
        text_clear(&line);
        text_append(&line, next, strcspn(next, "\n") + 1);
        plan *rival = plan_for(source, target, &(tuning){.winners = text_string(&line)});
        int tuned = 0;
        for (size_t i = 0; i < rival->steps.count; i++) {
            const kernel *k = rival->steps.items[i].description;
            assert_null(kernel_verify(k, target.limits));
            assert_sums_keep_order(k, standard->steps.items[i].description);
            tuned += k->schedule.is_tuned;
        }
        assert_int_equal(tuned, 1);
        plan_destroy(rival);
    }
    plan_destroy(standard);
    text_free(&offers);
    text_free(&line);
}

TEST(every_rival_is_legal_and_leaves_the_sums_alone)
{
    const char *const sources[] = {softmax, transpose, columns, rows};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        assert_rivals_are_sound(sources[i], cpu_target);
        assert_rivals_are_sound(sources[i], gpu_target);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITHOUT_DEVICE(each_form_has_its_own_choices),
        WITHOUT_DEVICE(the_verifier_names_an_illegal_choice),
        WITHOUT_DEVICE(every_rival_is_legal_and_leaves_the_sums_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
